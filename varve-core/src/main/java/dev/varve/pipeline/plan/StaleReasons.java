package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.project.ModelReads;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Says why a slice is stale, in words that point at the cause. Slices with one cause get the same words, so that reports can fold them. */
record StaleReasons(ResolvedModel resolved, TableState own, Inputs inputs) {
    static final String NEW_DATE = "$today changed";

    private static final int MOST_NAMED = 20;

    /** If one change has more wordings than this, they are replaced by one. */
    private static final int MOST_WORDINGS = 4;

    /** Gives one reason to all the builds that the same inputs have made stale, if they would otherwise have many. */
    List<ModelPlan.Build> unify(List<ModelPlan.Build> builds) {
        Map<Slice, String> unified = new HashMap<>();
        builds.stream().collect(groupingBy(this::changedInputs)).forEach((tables, group) -> {
            if (!tables.isEmpty()
                    && group.stream().map(ModelPlan.Build::reason).distinct().count() > MOST_WORDINGS) {
                String reason =
                        tables.stream().map(table -> changeFor(group, table)).collect(joining("; "));
                group.forEach(build -> unified.put(build.slice(), reason));
            }
        });
        return builds.stream()
                .map(build -> build.because(unified.getOrDefault(build.slice(), build.reason())))
                .toList();
    }

    private List<TableName> changedInputs(ModelPlan.Build build) {
        return build.origin().inputs().stream()
                .filter(now -> build.continues()
                        && now.pin().isEmpty()
                        && stored(build, now.table())
                                .filter(old -> !old.digest().equals(now.digest()))
                                .isPresent())
                .map(InputStamp::table)
                .toList();
    }

    private Optional<InputStamp> stored(ModelPlan.Build build, TableName input) {
        return own.receipt(build.slice()).flatMap(receipt -> receipt.input(input));
    }

    private String changeFor(List<ModelPlan.Build> group, TableName input) {
        long lastRead = group.stream()
                .mapToLong(build -> stored(build, input).orElseThrow().tableVersion())
                .max()
                .orElseThrow();
        return describe(
                input,
                inputs.of(input).state().receipts().values().stream()
                        .filter(receipt -> receipt.version() > lastRead
                                && (!receipt.wasCompared()
                                        || !changedColumns(receipt, input).isEmpty()))
                        .toList());
    }

    /** Names the slices, and the columns too if no slice has changed in its number of rows. */
    private String describe(TableName input, List<Receipt> written) {
        List<Slice> slices = written.stream()
                .map(Receipt::slice)
                .filter(slice -> !slice.isWhole())
                .toList();
        String place = input + (slices.isEmpty() ? "" : " " + Slice.fold(slices));
        if (written.isEmpty() || !written.stream().allMatch(Receipt::wasCompared)) {
            return place + " changed" + foreignVersion(input, written);
        }
        Set<String> columns = new TreeSet<>();
        written.forEach(receipt -> columns.addAll(changedColumns(receipt, input)));
        // Rows whose values have changed are never in their old order.
        boolean onlyOrder = columns.removeAll(ColumnIds.MARKS) && columns.isEmpty();
        return (onlyOrder ? "the order of rows" : Words.list(columns)) + " changed in " + place;
    }

    /** Says which version of someone else's table has made a change, so that it can be found in their history. */
    private String foreignVersion(TableName input, List<Receipt> written) {
        if (!inputs.of(input).state().hasForeignSlices()) {
            return "";
        }
        return written.isEmpty()
                ? " as of its version " + inputs.of(input).state().version()
                : " in its version "
                        + written.stream().mapToLong(Receipt::version).max().orElseThrow();
    }

    /** The used columns that the slice's last load or build changed. */
    private List<String> changedColumns(Receipt receipt, TableName input) {
        return receipt.columnIds().changedBy(receipt.buildId()).stream()
                .filter(resolved.input(input).used())
                .toList();
    }

    /** Returns why a slice is stale, or empty if it is up to date. */
    Optional<String> stale(Receipt.Computed before, List<InputStamp> now) {
        if (!before.recipe().equals(resolved.recipe().hash())) {
            return Optional.of(recipeChange(own.recipes().get(before.recipe())));
        }
        if (before.unordered() && resolved.model().reads().rowOrder() != ModelReads.RowOrder.IGNORED) {
            return Optional.of("a reader now depends on the order of its rows");
        }
        List<String> changes = now.stream()
                .flatMap(stamp -> before.inputs().stream()
                        .filter(old -> old.table().equals(stamp.table()))
                        .flatMap(old -> change(old, stamp).or(() -> keyChange(old, stamp)).stream()))
                .toList();
        return changes.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", changes));
    }

    private static Optional<String> keyChange(InputStamp before, InputStamp now) {
        return now.eventKey()
                .map(InputStamp.EventKey::columns)
                .filter(key -> !key.equals(
                        before.eventKey().map(InputStamp.EventKey::columns).orElse(key)))
                .map(key -> "the key of " + now.table() + " changed");
    }

    private String recipeChange(@Nullable Recipe before) {
        List<String> parts = before == null ? List.of() : resolved.recipe().differences(before);
        if (parts.isEmpty() || parts.contains(Recipe.QUERY)) {
            return resolved.model().query().python().isPresent()
                    ? "the code or its inputs changed"
                    : "the query changed";
        }
        return Words.list(parts.stream()
                        .map(part -> part.replaceFirst("^input (.*)", "the settings of $1")
                                .replaceFirst("^(view |macro |module |code$|lock file$)", "the $1")
                                .replaceFirst("^var ", "\\$")
                                .replaceFirst("^types$", "the declared types"))
                        .toList())
                + " changed";
    }

    private Optional<String> change(InputStamp before, InputStamp now) {
        TableName table = now.table();
        if (!before.pin().equals(now.pin()) || (now.pin().isPresent() && before.tableVersion() != now.tableVersion())) {
            return Optional.of(now.pin()
                    .map(pin -> "pinned to %s at version %s".formatted(pin.in(table), now.tableVersion()))
                    .orElse(table + " is no longer pinned"));
        }
        if (before.digest().equals(now.digest())) {
            return Optional.empty();
        }
        if (now.window().mode() == Window.Mode.BY) {
            return Optional.of("its rows in " + table + " changed" + foreignVersion(table, List.of()));
        }
        InputTimeline timeline = inputs.of(table);
        List<Receipt> rewritten = timeline.writtenAfter(before.tableVersion(), now.window())
                .filter(receipt -> !receipt.wasCompared()
                        || !changedColumns(receipt, table).isEmpty())
                .limit(MOST_NAMED + 1)
                .toList();
        List<Slice> written = rewritten.stream().map(Receipt::slice).toList();
        if (written.size() > MOST_NAMED) {
            return Optional.of("many slices of " + table + " changed" + foreignVersion(table, List.of()));
        }
        if (written.isEmpty() && timeline.state().hasForeignSlices()) {
            return Optional.of("partitions or columns of " + table + " changed" + foreignVersion(table, List.of()));
        }
        if (written.isEmpty()
                && !now.window().hasEnd()
                && timeline.state().receipts().values().stream().anyMatch(Receipt::isDropped)
                && !before.content().equals(now.content())) {
            return Optional.of("slices of " + table + " were dropped");
        }
        if (written.isEmpty()) {
            return Optional.of(
                    before.newest().equals(now.newest())
                            ? "the columns or older rows of " + table + " changed"
                            : "rows that it read in " + table + " are no longer there");
        }
        if (timeline.state().hasForeignSlices()) {
            return Optional.of(describe(table, rewritten));
        }
        boolean isNew = before.newest()
                .map(newest -> written.stream().allMatch(slice -> slice.compareTo(newest) > 0))
                .orElse(true);
        if (!isNew
                && rewritten.stream().allMatch(Receipt::wasCompared)
                && before.newest().equals(now.newest())) {
            return Optional.of(describe(table, rewritten));
        }
        // A day's changes or events may come in many files, or batches.
        boolean grows = timeline.input().hasEvents() || timeline.input().semantics() == Input.Semantics.CHANGES;
        String verb = timeline.input().loaded().isEmpty()
                ? (isNew ? "was built" : "was rebuilt")
                : isNew
                        ? "arrived"
                        : !grows && written.equals(before.newest().stream().toList()) ? "was corrected" : "changed";
        return Optional.of(table + (written.get(0).isWhole() ? "" : " " + Slice.fold(written)) + " " + verb);
    }
}
