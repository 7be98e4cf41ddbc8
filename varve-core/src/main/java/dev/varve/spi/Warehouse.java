package dev.varve.spi;

import dev.varve.project.PublishTarget;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** Where copies of tables are published. An optional part of Varve supplies it through {@link java.util.ServiceLoader}. Safe for use by several threads. */
public interface Warehouse {
    interface Provider {
        Warehouse open(PublishTarget.Dataset target, Map<String, String> environment);
    }

    /** Returns the name of a table's copy, as the warehouse's users write it. */
    String address(TableName table);

    /** Returns the rows in types that the warehouse can load. */
    Relation loadable(Relation rows);

    /**
     * Makes the copy, or brings its columns up to date.
     *
     * @param schema as {@link #loadable} gives it
     * @param slices how many it is to hold
     * @return an id that changes if the copy may have lost slices, as one that has been made anew has
     */
    String prepare(TableName table, Schema schema, Grain grain, int slices, Consumer<String> warnings);

    /** Replaces one slice of the copy in a single step. Repeating the call does no harm. */
    void replace(TableName table, Slice slice, Path parquet);

    void remove(TableName table, Slice slice);

    /** Removes a whole copy. Repeating the call does no harm. */
    default void drop(TableName table) {
        remove(table, Slice.WHOLE);
    }

    /**
     * Describes the copy's columns.
     *
     * @param descriptions by column. An empty one is removed, and a column that is not named keeps what it has
     */
    void describe(TableName table, Map<String, String> descriptions);
}
