package dev.varve.shared.receipt;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a slice was made from.
 *
 * @param contentId changes whenever the stored rows do, in any column
 * @param version the Delta version that last loaded or built it
 * @param buildId changes with every load or build, and is shared with the slice's rejects
 * @param columnIds tell a reader whether the columns that it uses have changed
 */
public record Receipt(
        Slice slice, String contentId, long version, long rows, Origin origin, String buildId, ColumnIds columnIds) {
    /** The version of what is not committed yet. */
    public static final long PENDING = Long.MAX_VALUE;

    public sealed interface Origin {}

    /**
     * Loaded from files, under the settings with this hash.
     *
     * @param checked the other tables, macros and variables that its checks used, if they use any
     */
    public record Delivered(
            String settings, List<LoadedFile> files, Set<ColumnNotation> notations, Optional<Computed> checked)
            implements Origin {
        public Delivered(String settings, List<LoadedFile> files) {
            this(settings, files, Set.of(), Optional.empty());
        }

        public Delivered withFiles(List<LoadedFile> others) {
            return new Delivered(settings, others, notations, checked);
        }
    }

    /**
     * Computed by the {@link Recipe} with this hash.
     *
     * @param requested whether the slice lay beyond the model's range, and was built because a run asked for it
     * @param previous what it read of its own table, if the model reads its slice before
     */
    public record Computed(
            String recipe,
            List<InputStamp> inputs,
            boolean requested,
            Optional<InputStamp> previous,
            Spills spills,
            boolean unordered)
            implements Origin {
        public Computed(String recipe, List<InputStamp> inputs, boolean requested) {
            this(recipe, inputs, requested, Optional.empty(), Spills.NONE, false);
        }

        public Computed reading(List<InputStamp> others, Optional<InputStamp> before) {
            return new Computed(recipe, others, requested, before, spills, unordered);
        }

        public Computed spilling(Spills found) {
            return new Computed(recipe, inputs, requested, previous, found, unordered);
        }

        /** @param inBatch whether the rows come from a batch, and so lie in another order than the query alone gives them */
        public Computed unordered(boolean inBatch) {
            return new Computed(recipe, inputs, requested, previous, spills, inBatch);
        }

        /** Returns whether both stand for the same recipe over the same values, in whatever versions they were found. */
        public boolean isSameAs(Computed other) {
            Function<Computed, Set<List<Object>>> reads =
                    origin -> Stream.concat(origin.inputs.stream(), origin.previous.stream())
                            .map(stamp -> List.<Object>of(
                                    stamp.table(), stamp.window(), stamp.digest(), stamp.pin(), stamp.eventKey()))
                            .collect(toSet());
            return recipe.equals(other.recipe) && reads.apply(this).equals(reads.apply(other));
        }
    }

    /** Removed by {@code keep}. The receipt stays, so that the slice does not come back, and later deliveries can follow its notations. */
    public record Dropped(Set<ColumnNotation> notations) implements Origin {}

    /** Written by someone else. Such a receipt is worked out from their log, and is never stored. */
    public record Foreign() implements Origin {}

    /** Creates a receipt that has nothing in common with an earlier one. */
    public Receipt(Slice slice, String contentId, long version, long rows, Origin origin) {
        this(slice, contentId, version, rows, origin, contentId, ColumnIds.of(contentId));
    }

    /** Returns an id that changes with its values, and not with when or from what they were written. */
    public String valuesId() {
        return columnIds.of(name -> !SystemColumns.includes(name));
    }

    /** Returns whether its last load or build found the stored number of rows, so that some columns may have kept their ids. */
    public boolean wasCompared() {
        return !columnIds.base().equals(buildId);
    }

    public static Receipt pending(Slice slice, long rows, Origin origin) {
        return new Receipt(slice, Digest.randomId(), PENDING, rows, origin);
    }

    public Receipt committedAt(long committed) {
        return version == PENDING ? new Receipt(slice, contentId, committed, rows, origin, buildId, columnIds) : this;
    }

    /** Returns what stays of this receipt once {@code keep} has dropped the rows. The ids stay, so that no reader with slices becomes stale. */
    public Receipt dropped() {
        return new Receipt(
                slice,
                contentId,
                version,
                rows,
                new Dropped(notations()),
                buildId,
                columnIds.changing(List.of(ColumnIds.DROPPED), "keep"));
    }

    public Spills spills() {
        return origin instanceof Computed computed ? computed.spills() : Spills.NONE;
    }

    public boolean isDropped() {
        return origin instanceof Dropped;
    }

    public List<LoadedFile> files() {
        return origin instanceof Delivered delivered ? delivered.files() : List.of();
    }

    public Set<ColumnNotation> notations() {
        if (origin instanceof Dropped dropped) {
            return dropped.notations();
        }
        return origin instanceof Delivered delivered ? delivered.notations() : Set.of();
    }

    public List<InputStamp> inputs() {
        return origin instanceof Computed computed ? computed.inputs() : List.of();
    }

    public Optional<InputStamp> previous() {
        return origin instanceof Computed computed ? computed.previous() : Optional.empty();
    }

    public Optional<Computed> checked() {
        return origin instanceof Delivered delivered ? delivered.checked() : Optional.empty();
    }

    public Optional<InputStamp> input(TableName table) {
        return inputs().stream().filter(input -> input.table().equals(table)).findFirst();
    }

    public boolean hasOtherSettingsThan(String settings) {
        return origin instanceof Delivered delivered && !delivered.settings().equals(settings);
    }

    public boolean isPinned() {
        return inputs().stream().anyMatch(input -> input.pin().isPresent());
    }

    public boolean wasRequested() {
        return origin instanceof Computed computed && computed.requested();
    }

    /** Returns this receipt with another origin. The content id stays, so no reader becomes stale. */
    public Receipt withOrigin(Origin other) {
        return new Receipt(slice, contentId, version, rows, other, buildId, columnIds);
    }

    /** Returns this receipt with a change to how it was computed, or to what its checks read. */
    public Receipt withComputations(UnaryOperator<Computed> change) {
        if (origin instanceof Delivered delivered) {
            return withOrigin(new Delivered(
                    delivered.settings, delivered.files, delivered.notations, delivered.checked.map(change)));
        }
        return origin instanceof Computed computed ? withOrigin(change.apply(computed)) : this;
    }

    /** Returns this receipt for a commit to another table. All ids stay, so that what was built from the slice holds there too. */
    public Receipt adoptedWith(Origin other) {
        return new Receipt(slice, contentId, PENDING, rows, other, buildId, columnIds);
    }

    /** The hash of the recipe that computed it. */
    public Optional<String> recipe() {
        return origin instanceof Computed computed ? Optional.of(computed.recipe()) : Optional.empty();
    }
}
