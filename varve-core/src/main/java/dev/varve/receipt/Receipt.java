package dev.varve.receipt;

import dev.varve.schema.TableName;
import dev.varve.text.Digest;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a slice was made from.
 *
 * @param contentId changes whenever the slice's rows may have
 * @param version the Delta version that wrote the rows
 */
public record Receipt(Slice slice, String contentId, long version, long rows, Origin origin) {
    /** The version of what is not committed yet. */
    public static final long PENDING = Long.MAX_VALUE;

    public sealed interface Origin {}

    /** Loaded from files, under the settings with this hash. */
    public record Delivered(String settings, List<LoadedFile> files, Set<Reading> readings) implements Origin {
        public Delivered(String settings, List<LoadedFile> files) {
            this(settings, files, Set.of());
        }

        public Delivered withFiles(List<LoadedFile> others) {
            return new Delivered(settings, others, readings);
        }
    }

    /**
     * Computed by the {@link Recipe} with this hash.
     *
     * @param requested whether the slice lay beyond the model's range, and was built because a run asked for it
     */
    public record Computed(String recipe, List<InputStamp> inputs, boolean requested) implements Origin {}

    /** Removed by {@code keep}. The receipt stays, so that the slice does not come back, and later deliveries can follow its readings. */
    public record Dropped(Set<Reading> readings) implements Origin {}

    public static Receipt pending(Slice slice, long rows, Origin origin) {
        return new Receipt(slice, Digest.randomId(), PENDING, rows, origin);
    }

    public Receipt committedAt(long committed) {
        return version == PENDING ? new Receipt(slice, contentId, committed, rows, origin) : this;
    }

    public boolean isDropped() {
        return origin instanceof Dropped;
    }

    public List<LoadedFile> files() {
        return origin instanceof Delivered delivered ? delivered.files() : List.of();
    }

    public Set<Reading> readings() {
        if (origin instanceof Dropped dropped) {
            return dropped.readings();
        }
        return origin instanceof Delivered delivered ? delivered.readings() : Set.of();
    }

    public List<InputStamp> inputs() {
        return origin instanceof Computed computed ? computed.inputs() : List.of();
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
        return new Receipt(slice, contentId, version, rows, other);
    }

    /** The hash of the recipe that computed it. */
    public Optional<String> recipe() {
        return origin instanceof Computed computed ? Optional.of(computed.recipe()) : Optional.empty();
    }
}
