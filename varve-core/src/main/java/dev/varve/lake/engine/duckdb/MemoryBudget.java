package dev.varve.lake.engine.duckdb;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * Shares out the memory, so that Java and all of a process's databases together take at most four fifths of the machine or the container.
 *
 * @param machine in bytes, as is the heap's limit
 */
public record MemoryBudget(long machine, long heap, int cores) {
    private static final long MEBIBYTE = 1 << 20;

    /** Java's classes, compiled code and stacks lie outside its heap. */
    private static final long BESIDE_THE_HEAP = 200 * MEBIBYTE;

    /** With less, DuckDB cannot even read a row group. */
    private static final long LEAST = 64 * MEBIBYTE;

    private static final long OF_A_QUERY = 1_000_000_000;

    public static MemoryBudget ofThisMachine() {
        return new MemoryBudget(
                ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize(),
                Runtime.getRuntime().maxMemory(),
                Runtime.getRuntime().availableProcessors());
    }

    private long forDatabases() {
        return machine / 5 * 4 - heap - BESIDE_THE_HEAP;
    }

    /** For the database that loads and builds, while it is the only one. */
    public long alone() {
        return Math.max(LEAST, forDatabases());
    }

    static long share(long bytes, int processes) {
        return Math.max(LEAST, bytes / processes);
    }

    /** For each query that has a database of its own. A server runs two at a time for each core, and they get half at most. */
    public long ofAQuery() {
        return Math.max(LEAST, Math.min(OF_A_QUERY, forDatabases() / 2 / (2L * cores)));
    }

    /** For the database that loads and builds, once there are such queries. */
    public long besideQueries() {
        return Math.max(LEAST, forDatabases() - 2L * cores * ofAQuery());
    }
}
