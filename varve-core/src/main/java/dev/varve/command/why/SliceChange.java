package dev.varve.command.why;

import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** One slice in two versions of its table, and what it holds when only some of the causes have happened. */
interface SliceChange {
    /** All that can change its rows. */
    BitSet causes();

    /** Returns the receipt that stands for it in a reader's range, or empty if it is not there. */
    Optional<Receipt> receipt(BitSet applied);

    /** It is asked only where there is a {@link #receipt}. */
    List<Part> rows(BitSet applied);

    /** The causes that can change its {@link #receipt} in a way that a reader's range goes by. */
    default BitSet causesOfRange() {
        return causes();
    }

    default int depth() {
        return 0;
    }

    /** Nothing has happened that its reader could see, so either version serves. */
    record Same(TableChange table, Slice slice) implements SliceChange {
        @Override
        public BitSet causes() {
            return new BitSet();
        }

        @Override
        public Optional<Receipt> receipt(BitSet applied) {
            return table.before().state().stored(slice);
        }

        /** @throws MissingVersion if neither version has its files */
        @Override
        public List<Part> rows(BitSet applied) {
            if (!table.before().hasFiles(slice) && table.after().hasFiles(slice)) {
                return List.of(new Part.Stored(table.after(), slice));
            }
            table.before().files(slice);
            return List.of(new Part.Stored(table.before(), slice));
        }
    }

    /** Its receipts do not say how it came about, as for a free table. So one cause swaps all its rows. */
    record Swapped(TableChange table, Slice slice, Cause cause) implements SliceChange {
        /** @throws MissingVersion if a side's files are gone */
        public Swapped {
            cause.add(new Cause.ChangedRows(table, rowsIn(table.before(), slice), rowsIn(table.after(), slice)));
        }

        private static List<Part> rowsIn(TableVersion version, Slice slice) {
            if (version.state().stored(slice).isEmpty()) {
                return List.of();
            }
            version.files(slice);
            return List.of(new Part.Stored(version, slice));
        }

        @Override
        public BitSet causes() {
            return Differences.setOf(List.of(cause));
        }

        private TableVersion side(BitSet applied) {
            return cause.isIn(applied) ? table.after() : table.before();
        }

        @Override
        public Optional<Receipt> receipt(BitSet applied) {
            return side(applied).state().stored(slice);
        }

        @Override
        public List<Part> rows(BitSet applied) {
            return rowsIn(side(applied), slice);
        }
    }

    /** The rows that a model's checks leave out, which come from the same computation as its other rows. */
    record Rejects(ModelChange owner, Slice slice) implements SliceChange {
        @Override
        public BitSet causes() {
            return owner.causes();
        }

        @Override
        public Optional<Receipt> receipt(BitSet applied) {
            return owner.receipt(applied);
        }

        @Override
        public List<Part> rows(BitSet applied) {
            return List.of(new Part.Computed(owner, slice, true));
        }

        @Override
        public int depth() {
            return owner.depth();
        }
    }
}
