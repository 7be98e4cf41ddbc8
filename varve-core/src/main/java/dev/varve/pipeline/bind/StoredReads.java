package dev.varve.pipeline.bind;

import dev.varve.lake.parquet.Scan;
import dev.varve.project.model.Input;
import dev.varve.shared.receipt.InputStamp;

/** Finds the stored rows that a stamp stands for. */
public interface StoredReads {
    PastReads.Read find(Input input, InputStamp stamp);

    Scan scan(PastReads.Read read);
}
