package dev.varve.lake.cluster;

/**
 * Work that runs on the executors, as one task for each input. It travels with its inputs and results by {@link JobSerializer}, so it is a record. A task may
 * run twice, or be killed, so it changes nothing: it only writes files under new names, and gives them in its result.
 */
public interface Job<I, R> {
    R run(I input, TaskContext context);
}
