package dev.varve.pipeline.ingest.typing;

/** The rest of a file does not fit the columns that its sample suggested, so they must be inferred from all of its values. */
public final class SampleMismatch extends RuntimeException {
    public SampleMismatch() {
        super(null, null, false, false);
    }
}
