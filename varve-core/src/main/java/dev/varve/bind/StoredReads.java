package dev.varve.bind;

import dev.varve.model.Input;
import dev.varve.parquet.Scan;
import dev.varve.receipt.InputStamp;

/** Finds the stored rows that a stamp stands for. */
public interface StoredReads {
    PastReads.Read find(Input input, InputStamp stamp);

    Scan scan(PastReads.Read read);
}
