package dev.varve;

/** The seeds of a property test: a few in an ordinary build, and more with {@code -Dslow}. */
public final class Seeds {
    private Seeds() {}

    public static long count(long quick, long slow) {
        return System.getProperty("slow") == null ? quick : slow;
    }
}
