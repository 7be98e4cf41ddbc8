package dev.varve.lake.engine;

import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Scratch;
import java.util.List;
import java.util.function.BinaryOperator;

/** A session on a cluster, whose executors can also run Varve's own code. */
public interface TaskSession extends EngineSession {
    /**
     * Runs a task for each input, and returns their results in the same order. A task may run more than once, but only one of its results counts.
     *
     * @param entry a public class with a constructor that takes nothing. It gets the shared bytes and one input
     */
    List<byte[]> run(Class<? extends BinaryOperator<byte[]>> entry, byte[] shared, List<byte[]> inputs);

    /** Returns a new folder in the scratch space, which the executors can write to. */
    Location folder(Scratch scratch);

    /** Returns how many bytes of Parquet one task should read. */
    long partBytes();
}
