package dev.varve.lake.lock;

import java.time.Duration;
import java.util.Optional;

/** What a command wants of a wait for another. It is called from several threads. */
public interface Waiting {
    /** Waits for as long as it takes, and tells nobody. */
    Waiting SILENTLY = why -> {};

    /** Is told what the command waits for and who holds that, and again whenever the holder changes. */
    void waiting(String why);

    default void resumed() {}

    /** Returns after how long a wait is given up. */
    default Optional<Duration> longestWait() {
        return Optional.empty();
    }

    default boolean wantsToStop() {
        return false;
    }

    /** Returns what others are told that this command is. */
    default String purpose() {
        return "";
    }
}
