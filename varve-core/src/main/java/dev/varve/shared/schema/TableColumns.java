package dev.varve.shared.schema;

import java.util.Map;
import java.util.function.Predicate;

/** The columns that a table has or declares before a file is read. */
public interface TableColumns extends Predicate<String> {
    /** Returns the type of the column that a header names, or {@link Scalar#UNKNOWN}. */
    default ColumnType typeOf(String header) {
        return Scalar.UNKNOWN;
    }

    /** Returns whether they are only declared, and no delivery has brought any yet. */
    default boolean areNew() {
        return false;
    }

    /** @param types by the letters and digits of each header that could mean the column */
    static TableColumns of(Map<String, ColumnType> types, boolean areNew) {
        record Known(Map<String, ColumnType> types, boolean areNew) implements TableColumns {
            @Override
            public boolean test(String header) {
                return types.containsKey(ColumnNames.fold(header));
            }

            @Override
            public ColumnType typeOf(String header) {
                return types.getOrDefault(ColumnNames.fold(header), Scalar.UNKNOWN);
            }
        }
        return new Known(types, areNew);
    }
}
