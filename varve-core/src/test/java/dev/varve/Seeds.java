package dev.varve;

import java.util.stream.LongStream;

/**
 * The seeds of a property test: a few in an ordinary build, and more with {@code -Dslow}. The second round, on Spark, takes some of those.
 * CI adds seeds that it derives from the commit, as {@code -Dseeds.further=FIRST}.
 */
public final class Seeds {
    private Seeds() {}

    /** Returns the seeds from zero, and after them a quarter as many further ones, if any are asked for. */
    public static LongStream of(long quick, long slow) {
        long count = count(quick, slow);
        Long further = Long.getLong("seeds.further");
        return LongStream.concat(
                LongStream.range(0, count),
                further == null ? LongStream.empty() : LongStream.range(further, further + count / 4));
    }

    public static long count(long quick, long slow) {
        return System.getProperty("slow") == null ? quick : Story.LOADS_ON_SPARK ? Math.min(slow, 4 * quick) : slow;
    }
}
