package dev.varve.law;

import java.util.List;

/** One thing that happens to a project. Any part of a history is a history too, which is what lets a failure shrink. */
sealed interface Step {
    /** A new, late, corrected or repeated file. */
    record Deliver(String file, List<String> lines) implements Step {}

    /** A file is cleared away. */
    record Remove(String file) implements Step {}

    /** A file is withdrawn, or admitted again. */
    record Exclude(String file) implements Step {}

    /**
     * An edit. Beside real settings, a model has {@code header} for all of them at once, {@code expression}, {@code also} for
     * one more input, and {@code instead} for another source in place of its first.
     *
     * @param value null to remove the setting
     */
    record Edit(String table, String setting, String value) implements Step {}

    /** @param from null for no limit */
    record Run(String selector, String from, String date, boolean allowLoss) implements Step {}

    /** A run in the environment. */
    record Try(String from) implements Step {}

    /** A run in production, of the project as it was last promoted. */
    record Night(boolean vacuums) implements Step {}

    record Rename(String table) implements Step {}

    record Promote() implements Step {}

    record EditCalendar(String calendar) implements Step {}

    /** A run, and then a close, which may be refused. */
    record Close(String period, String selector) implements Step {}

    record Pin(String model, String slice, String input, String pin) implements Step {}
}
