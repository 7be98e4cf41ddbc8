package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Set;
import java.util.stream.Stream;

/** The slices that are done again although their receipts look right. */
public sealed interface Repairs {
    static Repairs none() {
        return new CutShort(Set.of());
    }

    Set<Slice> slices();

    /** Says why a model's slice is built. */
    String reason();

    Repairs plus(Set<Slice> more);

    default boolean trustsStoredRows() {
        return true;
    }

    /** Returns whether a slice must be built whatever holds it. */
    default boolean overridesHolds(Slice slice) {
        return false;
    }

    /** Returns whether a slice's pin on an input moves to the same slice of that input's latest version. */
    default boolean renewsPin(Slice slice, TableName input) {
        return false;
    }

    /** A crash came between the commits of their rejects and of their rows. */
    record CutShort(Set<Slice> slices) implements Repairs {
        @Override
        public String reason() {
            return "its last build was cut short";
        }

        @Override
        public Repairs plus(Set<Slice> more) {
            return new CutShort(Stream.concat(slices.stream(), more.stream()).collect(toSet()));
        }
    }

    /**
     * They may hold rows that are being erased.
     *
     * @param purged the tables whose old versions are about to be deleted
     */
    record Erasure(Set<Slice> slices, Set<TableName> purged) implements Repairs {
        @Override
        public String reason() {
            return "it may hold erased rows";
        }

        @Override
        public Repairs plus(Set<Slice> more) {
            return new Erasure(Stream.concat(slices.stream(), more.stream()).collect(toSet()), purged);
        }

        @Override
        public boolean trustsStoredRows() {
            return false;
        }

        @Override
        public boolean overridesHolds(Slice slice) {
            return slices.contains(slice);
        }

        @Override
        public boolean renewsPin(Slice slice, TableName input) {
            return slices.contains(slice) && purged.contains(input.owner());
        }
    }
}
