package dev.varve.command.why;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Two versions of one table. It finds what has happened to a slice only once that is asked for. */
final class TableChange {
    private final Differences differences;
    private final TableVersion before;
    private final TableVersion after;
    private final Map<Slice, SliceChange> slices = new HashMap<>();
    private final Map<Slice, MissingVersion> gone = new HashMap<>();
    private final Map<List<Object>, RecipeChange> recipes = new HashMap<>();
    private final Map<List<Object>, RangeChange> ranges = new HashMap<>();
    private final NavigableSet<Slice> all = new TreeSet<>();

    TableChange(Differences differences, TableVersion before, TableVersion after) {
        this.differences = differences;
        this.before = before;
        this.after = after;
        Stream.of(before, after).forEach(version -> all.addAll(version.state().slices()));
    }

    Differences differences() {
        return differences;
    }

    TableVersion before() {
        return before;
    }

    TableVersion after() {
        return after;
    }

    TableName name() {
        return after.name();
    }

    /** The slices that either version has. */
    NavigableSet<Slice> slices() {
        return all;
    }

    boolean isInBoth(Slice slice) {
        return before.state().stored(slice).isPresent()
                && after.state().stored(slice).isPresent();
    }

    /** Returns when the run began that committed something which the later version has. */
    Supplier<Instant> runThatBrought(long by, Predicate<TableSnapshot> hasIt) {
        return () ->
                after.moment().times().runThatBrought(name(), before.state().version(), by, hasIt);
    }

    /** Returns when the run began that last wrote a slice, or that removed it. */
    Supplier<Instant> runOf(Slice slice) {
        return after.state()
                .stored(slice)
                .<Supplier<Instant>>map(receipt -> () -> after.moment().times().runOf(name(), receipt.version()))
                .orElse(runThatBrought(
                        after.state().version(),
                        version -> version.state().stored(slice).isEmpty()));
    }

    /** @throws MissingVersion if not even its own rows are there to tell */
    SliceChange slice(Slice slice) {
        SliceChange known = slices.get(slice);
        if (known != null) {
            return known;
        }
        if (gone.containsKey(slice)) {
            throw gone.get(slice);
        }
        try {
            SliceChange found = find(slice);
            slices.put(slice, found);
            return found;
        } catch (MissingVersion e) {
            gone.put(slice, e);
            throw e;
        }
    }

    /** Finds the slices before one, oldest first, so that a long running total needs no deep recursion. */
    void findAllBefore(Slice slice) {
        Deque<Slice> unknown = new ArrayDeque<>();
        all.headSet(slice, false).descendingSet().stream()
                .takeWhile(earlier -> !earlier.isWhole() && !slices.containsKey(earlier) && !gone.containsKey(earlier))
                .forEach(unknown::push);
        for (Slice earlier : unknown) {
            try {
                slice(earlier);
            } catch (MissingVersion e) {
                gone.put(earlier, e);
            }
        }
    }

    private SliceChange find(Slice slice) {
        Optional<Receipt> then = before.state().stored(slice);
        Optional<Receipt> now = after.state().stored(slice);
        boolean isSame = then.map(Receipt::contentId).equals(now.map(Receipt::contentId));
        List<Receipt> both = Stream.concat(then.stream(), now.stream()).toList();
        if (!(then.isPresent() ? before : after).stored().isManaged() && !after.isForeseen()) {
            return isSame ? new SliceChange.Same(this, slice) : swapped(slice, "");
        }
        if (!name().equals(name().owner())
                && differences.project().source(name().owner()).isEmpty()) {
            return isSame ? new SliceChange.Same(this, slice) : ofRejects(slice);
        }
        if (both.stream().allMatch(receipt -> receipt.origin() instanceof Receipt.Delivered)) {
            return isSame ? new SliceChange.Same(this, slice) : new DeliveryChange(this, slice);
        }
        if (after.state().receipt(slice).filter(Receipt::isDropped).isPresent()) {
            return new SliceChange.Swapped(this, slice, ofExistence(slice));
        }
        if (both.stream().anyMatch(receipt -> receipt.recipe().isEmpty())) {
            return swapped(slice, "");
        }
        if (Stream.of(before, after).anyMatch(TableChange::hasWatermark)) {
            return isSame || after.isForeseen()
                    ? new SliceChange.Same(this, slice)
                    : swapped(slice, "the rows since the watermark");
        }
        try {
            SliceChange change = slice.isWhole() && isHistory() ? new HistoryChange(this) : ModelChange.of(this, slice);
            return change.causes().isEmpty() ? new SliceChange.Same(this, slice) : change;
        } catch (MissingVersion e) {
            if (isSame) {
                return new SliceChange.Same(this, slice);
            }
            if (now.filter(after::foresees).isPresent()) {
                throw e;
            }
            return new SliceChange.Swapped(this, slice, differences.lost(name(), e, runOf(slice)));
        }
    }

    boolean isHistory() {
        return Stream.of(before, after).anyMatch(version -> version.layout() == SliceLayout.HISTORY);
    }

    private static boolean hasWatermark(TableVersion version) {
        return version.state().recipes().values().stream()
                .anyMatch(recipe -> recipe.parts().containsKey("watermark"));
    }

    private SliceChange swapped(Slice slice, String detail) {
        return new SliceChange.Swapped(
                this,
                slice,
                differences.cause(Cause.Subject.of(name(), detail), Cause.Kind.CHANGED, name(), runOf(slice)));
    }

    private SliceChange ofRejects(Slice slice) {
        TableChange owner = differences.between(before.input(name().owner()), after.input(name().owner()));
        BiPredicate<TableVersion, TableVersion> agree = (rejects, rows) -> rejects.state()
                .stored(slice)
                .map(Receipt::buildId)
                .equals(rows.state().stored(slice).map(Receipt::buildId));
        if (!agree.test(before, owner.before) || !agree.test(after, owner.after)) {
            return swapped(slice, "");
        }
        SliceChange rows = owner.slice(slice);
        if (rows instanceof ModelChange computed) {
            return new SliceChange.Rejects(computed, slice);
        }
        return rows instanceof SliceChange.Same ? new SliceChange.Same(this, slice) : swapped(slice, "");
    }

    /** Returns the cause for a slice that has come or gone, where nothing upstream says why. */
    Cause ofExistence(Slice slice) {
        boolean isDropped =
                after.state().receipt(slice).filter(Receipt::isDropped).isPresent();
        return differences.cause(
                new Cause.Subject(Optional.of(name()), slice, "", isDropped ? "the expiry" : ""),
                after.state().stored(slice).isPresent() ? Cause.Kind.ARRIVED : Cause.Kind.WITHDRAWN,
                name(),
                runOf(slice));
    }

    RecipeChange recipes(Optional<Recipe> then, Optional<Recipe> now) {
        return recipes.computeIfAbsent(
                List.of(then.map(Recipe::hash), now.map(Recipe::hash)), any -> new RecipeChange(this, then, now));
    }

    RangeChange range(ResolvedModel model, List<TableChange> inputs) {
        List<Object> key = List.of(model.recipe().hash(), inputs);
        if (!ranges.containsKey(key)) {
            ranges.put(key, new RangeChange(differences, model, inputs));
        }
        return requireNonNull(ranges.get(key));
    }

    /** Returns what has changed the table's columns. For a model whose recipe has changed, that is its edit. */
    Cause ofColumns() {
        Optional<Recipe> then = RecipeChange.newest(before, differences.project());
        Optional<Recipe> now = RecipeChange.newest(after, differences.project());
        if (!then.map(Recipe::hash).equals(now.map(Recipe::hash))) {
            return recipes(then, now).ofColumns();
        }
        return differences.cause(
                Cause.Subject.of(name(), "the columns"),
                Cause.Kind.CHANGED,
                name(),
                runThatBrought(
                        after.state().version(),
                        version -> version.schema().equals(after.state().schema())));
    }
}
