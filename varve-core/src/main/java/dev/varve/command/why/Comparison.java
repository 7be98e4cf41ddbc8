package dev.varve.command.why;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.TimeTravel;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.pipeline.run.OutdatedSlices;
import dev.varve.pipeline.run.Plans;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The two states that a question is about, and the slices that count.
 *
 * @param since names the earlier state for a reader, as {@code until} does the later
 */
record Comparison(TableChange table, List<Slice> slices, String since, String until, List<String> warnings) {
    static Comparison of(Workspace workspace, Question question) {
        boolean isPending = question.options().contains(Question.Option.PENDING);
        if (isPending && (question.since().isPresent() || question.until().isPresent())) {
            throw new UserError(
                    "--pending compares what is stored now with what a rebuild would give. Leave out --since and --until.");
        }
        TableName name = workspace.tables().stored(question.table()).name();
        Moment now = Moment.now(workspace.catalog(), workspace.zone());
        question.requireRange(workspace.zone());
        List<String> warnings = new ArrayList<>();
        TableVersion after = isPending
                ? now.after(rebuild(workspace, name, question, warnings)).table(name)
                : question.until()
                        .filter(text -> !text.equals("latest")
                                || workspace.tags().find(text).isPresent())
                        .map(text -> at(workspace, name, text))
                        .orElseGet(() -> now.table(name));
        String until = isPending
                ? "after a rebuild"
                : question.until().map(text -> "at " + text).orElse("now");
        TableVersion before;
        String since;
        if (question.since().isPresent()) {
            before = at(workspace, name, question.since().get());
            if (!question.since().get().matches("v\\d+")) {
                workspace.requirePast(question.since().get());
            }
            since = "at " + question.since().get();
        } else if (isPending) {
            before = now.table(name);
            since = "as stored";
        } else if (!workspace.catalog().isProduction() && question.until().isEmpty()) {
            before = Moment.now(workspace.catalog().production(), workspace.zone())
                    .table(name);
            since = "in production";
            until = "in the environment";
        } else {
            Optional<Long> version = beforeLastChange(after, question);
            before = version.map(
                            number -> after.moment().version(workspace.catalog().readable(name, number)))
                    .orElse(after);
            since = version.map(number -> "at v" + number).orElse("before");
            if (version.isEmpty()) {
                warnings.add("%s has not changed since it was first written, as far as its log goes back."
                        .formatted(question.hasRange() ? "That part of " + name : name));
            }
        }
        if (before.state().version() > after.state().version()
                && question.since().isPresent()) {
            throw new UserError("--since is later than --until. Swap the two.");
        }
        TableChange table = new Differences(new PastDefinitions(workspace)).between(before, after);
        Comparison comparison = new Comparison(table, slices(table, question), since, until, warnings);
        if (!isPending && question.until().isEmpty() && comparison.causes().isEmpty()) {
            OutdatedSlices outdated = OutdatedSlices.inLake(workspace, Set.of(name));
            List<Slice> stale = comparison.slices.stream()
                    .filter(slice -> outdated.whyStale(name, slice).isPresent())
                    .toList();
            if (!stale.isEmpty()) {
                warnings.add(Slice.in(name, stale) + " is stale. For what a run would change, ask with --pending.");
            }
        }
        return comparison;
    }

    private static ExpectedTables rebuild(
            Workspace workspace, TableName name, Question question, List<String> warnings) {
        ExpectedTables expected = Plans.planRebuild(workspace, name.owner());
        expected.planOf(name.owner())
                .map(ModelPlan::blocked)
                .flatMap(blocked -> blocked.ofTable()
                        .or(() -> blocked.bySlice().entrySet().stream()
                                .filter(entry ->
                                        !question.hasRange() || question.covers(entry.getKey(), workspace.zone()))
                                .map(Map.Entry::getValue)
                                .findFirst()))
                .ifPresent(blocker -> warnings.add(
                        "Some of %s cannot be rebuilt now, and counts as it is stored: %s. See varve status."
                                .formatted(name, blocker.why())));
        return expected;
    }

    /** The slices that have come since the earlier state, and that do not count. */
    List<Slice> leftOut(Question question) {
        Set<Slice> counted = Set.copyOf(slices);
        return question.hasRange() || counted.contains(Slice.WHOLE)
                ? List.of()
                : table.slices().stream()
                        .filter(slice -> !slice.isWhole() && !counted.contains(slice))
                        .toList();
    }

    /** A state is written as {@code v3}, as a tag or as a time. */
    private static TableVersion at(Workspace workspace, TableName name, String text) {
        boolean isVersion =
                text.matches("v\\d{1,18}") && workspace.tags().find(text).isEmpty();
        List<String> specification = List.of(isVersion ? name + "=" + text : text);
        Workspace lake = workspace.at(specification);
        TimeTravel travel = lake.timeTravel(specification);
        TableSnapshot stored = travel.logOf(name);
        Moment production = Moment.now(lake.catalog().production(), workspace.zone());
        if (isVersion) {
            return production.version(stored);
        }
        return workspace
                .tags()
                .find(text)
                .map(production::at)
                .orElseGet(() -> production.at(travel.moment().orElseThrow().time()))
                .table(name);
    }

    /** Returns the version before the last run that changed the slices. Without a range, a run that has only added slices has changed none. */
    private static Optional<Long> beforeLastChange(TableVersion after, Question question) {
        ZoneId zone = after.moment().zone();
        Catalog catalog = after.moment().catalog().production();
        Grain grain =
                after.state().grains().stream().min(Comparator.naturalOrder()).orElse(Grain.DAY);
        Predicate<@Nullable String> isCovered = partition -> partition != null
                && question.covers(
                        partition.contains("T")
                                ? Grain.HOUR.at(Instant.parse(partition), zone)
                                : grain.find(Slice.parse(partition)),
                        zone);
        long lastBuilt = after.state()
                .stored()
                .filter(receipt -> question.covers(receipt.slice(), zone))
                .mapToLong(Receipt::version)
                .max()
                .orElse(-1);
        Predicate<LogEntry.FileAction> counts = action -> action.changesRows()
                && (after.layout() != SliceLayout.PARTITIONS
                        || (question.hasRange()
                                ? isCovered.test(action.file().partition().get(SystemColumns.SLICE))
                                : action.type() == LogEntry.ActionType.REMOVE));
        long newest = after.layout() == SliceLayout.HISTORY && question.hasRange()
                ? lastBuilt
                : after.state().version();
        TableFolder folder = catalog.folder(after.name());
        Optional<LogEntry> last = folder.versions().headSet(newest, true).descendingSet().stream()
                .flatMap(version -> folder.entry(version).stream())
                .filter(entry -> !entry.operation().equals("KEEP"))
                .dropWhile(entry -> entry.actions().stream().noneMatch(counts))
                .findFirst();
        return last.map(entry -> {
                    long version = entry.version() - 1;
                    while (version >= 0
                            && after.moment()
                                    .times()
                                    .runOf(after.name(), version)
                                    .equals(entry.run())) {
                        version--;
                    }
                    return version;
                })
                .filter(version -> version >= 0
                        && (!question.hasRange()
                                || catalog.snapshot(after.name(), version).state().slices().stream()
                                        .anyMatch(slice -> question.covers(slice, zone))));
    }

    private static List<Slice> slices(TableChange table, Question question) {
        TableVersion before = table.before();
        if (!question.hasRange()) {
            List<Slice> existed =
                    before.state().slices().isEmpty() || question.options().contains(Question.Option.PENDING)
                            ? List.copyOf(table.slices())
                            : before.state().slices();
            // After a change of its grain, no slice is what it was, and all rows count.
            List<Slice> all =
                    before.state().grains().equals(table.after().state().grains())
                            ? existed
                            : List.copyOf(table.slices());
            boolean isWhole = table.isHistory() || before.state().hasForeignSlices();
            return isWhole && all.contains(Slice.WHOLE) && table.isHistory()
                    ? List.of(Slice.WHOLE)
                    : all.stream().filter(slice -> !isWhole || !slice.isWhole()).toList();
        }
        if (table.slices().stream().allMatch(Slice::isWhole)) {
            throw new UserError(table.name()
                    + " has no slices. Leave out --slice, --from and --to, and choose its rows with --where.");
        }
        List<Slice> slices = table.slices().stream()
                .filter(slice -> question.covers(slice, before.moment().zone()))
                .toList();
        if (slices.isEmpty()) {
            throw new UserError("%s has no slice in that range. It has %s."
                    .formatted(
                            table.name(),
                            Slice.fold(table.slices().stream()
                                    .filter(slice -> !slice.isWhole())
                                    .toList())));
        }
        return slices;
    }

    /** @throws MissingVersion if its files are gone */
    List<Part> storedIn(TableVersion version) {
        List<Part> parts = new ArrayList<>();
        for (Slice slice : slices) {
            if (version.state().stored(slice).isPresent()) {
                version.files(slice);
                parts.add(new Part.Stored(version, slice));
            }
        }
        return parts;
    }

    BitSet causes() {
        return Differences.union(slices.stream().map(table::slice).map(SliceChange::causes));
    }

    List<Part> rows(BitSet applied) {
        return slices.stream()
                .map(table::slice)
                .filter(slice -> slice.receipt(applied).isPresent())
                .flatMap(slice -> slice.rows(applied).stream())
                .toList();
    }
}
