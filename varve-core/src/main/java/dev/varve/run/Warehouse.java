package dev.varve.run;

import dev.varve.project.Target;
import dev.varve.value.Grain;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** Where copies of tables are published. An optional part of Varve supplies it through {@link java.util.ServiceLoader}. Safe for use by several threads. */
public interface Warehouse {
    interface Provider {
        Warehouse open(Target target, Map<String, String> environment);
    }

    /** As its users name the table's copy. */
    String address(TableName table);

    /** The rows, in types that it can load. */
    Relation loadable(Relation rows);

    /**
     * Makes the copy, or brings its columns up to date.
     *
     * @param schema as {@link #loadable} gives it
     * @param slices how many it is to hold
     * @return an id that changes if the copy has been made anew, and so is empty
     */
    String prepare(TableName table, Schema schema, Grain grain, int slices, Consumer<String> warnings);

    /** In one step. Doing it again does no harm. */
    void replace(TableName table, Slice slice, Path parquet);

    void remove(TableName table, Slice slice);
}
