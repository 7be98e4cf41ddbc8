package dev.varve.lake.cluster;

import dev.varve.lake.engine.TaskSession;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Runs jobs on the executors.
 *
 * @param entry the class by which an executor takes up a task
 * @param setup what that needs besides the job
 */
public record Cluster(
        TaskSession session, Class<? extends BinaryOperator<byte[]>> entry, Setup setup, JobSerializer serializer) {
    /** The driver holds the results of this many tasks at once. */
    private static final int WAVE = 10_000;

    /**
     * @param environment the variables by which a task reaches the stores
     * @param root the project's folder, from which landing files on a shared disk are found
     */
    public record Setup(Map<String, String> environment, String root, ZoneId zone) {}

    /** What a task throws is part of its result. Trying it again would not help, and the driver must know its type. */
    public record Thrown(RuntimeException problem) {}

    /** Returns the results in the order of the inputs, or throws the first failure. */
    public <I, R> List<R> run(Job<I, R> job, List<I> inputs) {
        List<R> results = new ArrayList<>();
        runWhile(job, inputs, (input, result) -> {
            results.add(result.get());
            return true;
        });
        return results;
    }

    /** Offers each result in turn, until one is refused. Asking for the result of a task that has failed throws its failure. */
    public <I, R> void runWhile(Job<I, R> job, List<I> inputs, BiPredicate<I, Supplier<R>> take) {
        // The job is packed on its own, since it can be read only once the stores are open.
        byte[] shared = JobSerializer.write(List.of(setup, JobSerializer.write(job)));
        for (int from = 0; from < inputs.size(); from += WAVE) {
            List<I> wave = inputs.subList(from, Math.min(inputs.size(), from + WAVE));
            List<byte[]> results = session.run(
                    entry, shared, wave.stream().map(JobSerializer::write).toList());
            for (int i = 0; i < wave.size(); i++) {
                byte[] result = results.get(i);
                if (!take.test(wave.get(i), () -> unpack(result))) {
                    return;
                }
            }
        }
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <R> R unpack(byte[] bytes) {
        Object result = serializer.read(bytes);
        if (result instanceof Thrown thrown) {
            throw thrown.problem;
        }
        return (R) result;
    }
}
