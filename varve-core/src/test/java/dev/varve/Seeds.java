package dev.varve;

/** The seeds of a property test: a few in an ordinary build, and more with {@code -Dslow}. The second round, on Spark, takes some of those. */
public final class Seeds {
    private Seeds() {}

    public static long count(long quick, long slow) {
        return System.getProperty("slow") == null ? quick : Story.LOADS_ON_SPARK ? Math.min(slow, 4 * quick) : slow;
    }
}
