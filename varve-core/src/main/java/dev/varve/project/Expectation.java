package dev.varve.project;

import dev.varve.shared.schema.TableName;

/** An entry of {@code expect}. */
public sealed interface Expectation {
    enum Action {
        FAIL,
        WARN,
        DROP,
        QUARANTINE;

        public boolean removesRows() {
            return this == DROP || this == QUARANTINE;
        }
    }

    String name();

    Action action();

    /** Returns whether it is met or not by a slice as a whole, and not by each row. */
    default boolean isOfSlice() {
        return !(this instanceof Check);
    }

    /**
     * A {@code check}, or the condition that {@code references} stands for.
     *
     * @param text what to call the condition in a message
     */
    record Check(String name, ModelQuery condition, String text, Action action) implements Expectation {
        /** Returns whether it can decide what is stored, or which inputs there are. Only then is it part of a recipe. */
        public boolean counts() {
            return action != Action.WARN || !condition.references().isEmpty();
        }

        /** Returns whether the outcome for one row may depend on the other rows of its table. */
        public boolean comparesRowsOf(TableName table) {
            return condition.references().containsKey(table)
                    || condition.names().contains("over");
        }
    }

    /** A check in which the engine has found an aggregate. */
    record Aggregate(Check check) implements Expectation {
        @Override
        public String name() {
            return check.name();
        }

        @Override
        public Action action() {
            return check.action();
        }
    }

    /** @param limit the share of its rows that a slice may have fewer than the one before */
    record MaxDrop(String name, RowLimit limit, Action action) implements Expectation {}
}
