package dev.varve.pipeline.ingest.records;

/** Says why a record is a bad row, in a sentence or two. */
final class BadRecord extends RuntimeException {
    BadRecord(String problem) {
        super(problem, null, false, false);
    }
}
