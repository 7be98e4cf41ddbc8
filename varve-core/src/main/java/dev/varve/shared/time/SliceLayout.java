package dev.varve.shared.time;

/** How a table stores the slices in which it is loaded or built. */
public enum SliceLayout {
    /** It has no slices, and one receipt. */
    UNSLICED,
    /** Each slice is a partition, by the column {@code _slice}. */
    PARTITIONS,
    /** The slices are folded into one history, as an scd2's are. Each keeps its receipt, and the rows have one more of their own. */
    HISTORY;

    /** Names the receipt that a history's rows have. */
    public static final Slice HISTORY_ROWS = Slice.WHOLE;

    /** Returns the slice whose receipt stands for the stored rows of this one. Reports name it so too. */
    public Slice storedAs(Slice slice) {
        return this == PARTITIONS ? slice : Slice.WHOLE;
    }
}
