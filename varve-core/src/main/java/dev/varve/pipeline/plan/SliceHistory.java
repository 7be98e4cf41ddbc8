package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.varve.project.Model;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ModelKind;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.SliceRange;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Looks back from a model's stored slice to what it was made from: whether that is still there, and which edit has come between. */
final class SliceHistory {
    private final ResolvedModel resolved;
    private final Model model;
    private final TableState own;
    private final Upstream upstream;
    private final Map<String, Recalled> recalled = new HashMap<>();
    private final Map<String, List<String>> differences = new HashMap<>();
    private final Map<TableName, NavigableSet<Instant>> dropped = new HashMap<>();

    /** A recipe, with its inputs as they are now, and the range that it would have over them. */
    private record Recalled(Inputs inputs, Optional<SliceRange> range) {}

    SliceHistory(ResolvedModel resolved, TableState own, Upstream upstream) {
        this.resolved = resolved;
        this.model = resolved.model();
        this.own = own;
        this.upstream = upstream;
    }

    /** Returns whether {@code keep} has since dropped some of what one read of a slice saw. */
    boolean isDropped(Receipt receipt, InputStamp stamp) {
        if (stamp.pin().isPresent() || !stamp.window().hasEnd()) {
            return false;
        }
        InputTimeline input = recall(receipt).inputs.of(stamp.table());
        Window window = stamp.window();
        if (input.input().semantics() == Input.Semantics.FULL
                && (window.mode() == Window.Mode.AS_OF || window.mode() == Window.Mode.BY)) {
            return stamp.newest()
                    .flatMap(input.state()::receipt)
                    .filter(Receipt::isDropped)
                    .isPresent();
        }
        NavigableSet<Instant> starts = dropped.computeIfAbsent(
                stamp.table(),
                table -> input.state().receipts().values().stream()
                        .filter(Receipt::isDropped)
                        .map(gone -> gone.slice().start(resolved.zone()))
                        .collect(toCollection(TreeSet::new)));
        return !(window.mode() == Window.Mode.BY ? starts : starts.subSet(window.from(), window.until())).isEmpty();
    }

    /** What has been edited, since a slice was built, of the settings that decide which slices there are and what they read. */
    Optional<String> editsSince(Receipt receipt) {
        Recipe old = own.recipeOf(receipt);
        List<String> edits = differences.computeIfAbsent(
                old.hash(),
                hash -> hash.equals(resolved.recipe().hash())
                        ? List.of()
                        : resolved.recipe().differences(old).stream()
                                .filter(RecipeCodec::shapesRange)
                                .map(label -> describe(label, old))
                                .toList());
        return edits.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", edits));
    }

    /** The edit that has put a slice out of the range. Nothing, if it would be out without any. */
    Optional<String> editThatExcludes(Receipt receipt, Optional<SliceRange> natural) {
        Slice slice = receipt.slice();
        Optional<Slice> start = model.schedule().start();
        if (start.isPresent() && !slice.end(resolved.zone()).isAfter(start.get().start(resolved.zone()))) {
            return Optional.of("start is " + start.get());
        }
        if (editsSince(receipt).isPresent()
                && recall(receipt).range.filter(range -> range.contains(slice)).isPresent()) {
            return editsSince(receipt);
        }
        if (natural.isEmpty() || slice.compareTo(natural.get().last()) > 0) {
            return Optional.empty();
        }
        if (slice.compareTo(natural.get().first()) >= 0) {
            return model.schedule().sparse() && wasAGap(receipt) ? Optional.of("sparse is true") : Optional.empty();
        }
        return receipt.inputs().stream()
                .filter(stamp -> resolved.kind().waitsForAllInputs())
                .filter(stamp -> stamp.newest().isEmpty() && isRequired(stamp.table()))
                .map(stamp -> stamp.table() + " is no longer optional")
                .findFirst();
    }

    private boolean isRequired(TableName input) {
        return model.reads().inputs().contains(input)
                && !model.reads().optional().contains(input)
                && !model.reads().onlyChecked().contains(input)
                && !model.reads().isLatest(input)
                && !resolved.input(input).hasEvents();
    }

    /** Returns whether nothing was delivered for the slice itself when it was built, which only a dense model builds. */
    private boolean wasAGap(Receipt receipt) {
        List<InputStamp> ofEvents = receipt.inputs().stream()
                .filter(stamp -> stamp.window().mode() == Window.Mode.EVENTS
                        || stamp.window().mode() == Window.Mode.BY)
                .toList();
        if (resolved.kind().goesByEventTime() && !ofEvents.isEmpty()) {
            return ofEvents.stream().allMatch(InputStamp::readNothing);
        }
        Instant start = receipt.slice().start(resolved.zone());
        return receipt.inputs().stream()
                .flatMap(stamp -> stamp.newest().stream())
                .allMatch(newest -> newest.start(resolved.zone()).isBefore(start));
    }

    private Recalled recall(Receipt receipt) {
        return recalled.computeIfAbsent(receipt.recipe().orElseThrow(), hash -> {
            Recipe recipe = requireNonNull(own.recipes().get(hash));
            ResolvedModel old = RecipeCodec.read(own.name(), recipe);
            Inputs inputs = upstream.inputs(old);
            return new Recalled(
                    inputs,
                    ModelKind.of(old.model().scheduledLike(model), old.zone()).range(inputs.rangingOver(old.model())));
        });
    }

    private String describe(String label, Recipe old) {
        String before = old.parts().get(label);
        String now = resolved.recipe().parts().get(label);
        String table = label.substring(label.indexOf(' ') + 1);
        if (label.startsWith("input ")) {
            return before == null
                    ? "it now reads " + table
                    : now == null ? "it no longer reads " + table : "the settings of " + table + " changed";
        }
        return "%s went from %s to %s"
                .formatted(
                        label.startsWith("read ") ? "its read of " + table : "its " + label,
                        describe(label, before),
                        describe(label, now));
    }

    private static String describe(String label, @Nullable String value) {
        return value == null
                ? "the default"
                : label.equals("grain") && value.equals(Grain.WHOLE.key()) ? "none" : Grain.describe(value);
    }
}
