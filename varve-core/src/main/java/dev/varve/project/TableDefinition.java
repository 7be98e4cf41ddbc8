package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.SliceLayout;
import java.util.Map;

/** What the project says a table is. */
public sealed interface TableDefinition permits Source, ExternalTable, Model {
    TableName name();

    FileLine place();

    TableRules rules();

    /** {@link Grain#WHOLE} if the stored table has no {@code _slice}. */
    Grain tableGrain();

    /** Returns the grain of the slices in which it is built. Only an scd2 stores them at another. */
    default Grain grain() {
        return tableGrain();
    }

    default SliceLayout layout() {
        if (tableGrain() != Grain.WHOLE) {
            return SliceLayout.PARTITIONS;
        }
        return grain() == Grain.WHOLE ? SliceLayout.UNSLICED : SliceLayout.HISTORY;
    }

    default Labels labels() {
        return rules().labels();
    }

    default boolean isView() {
        return false;
    }

    /** Returns whether runs write its table, which they do not for a view or for someone else's. */
    default boolean isWrittenByRuns() {
        return !isView() && !(this instanceof ExternalTable);
    }

    /** Returns where a setting is given, or else where the table is defined. */
    default FileLine placeOf(String setting) {
        return rules().places().getOrDefault(setting, place());
    }

    /** How its query and its checks read other tables. */
    default ModelReads reads() {
        return ModelReads.NONE;
    }

    /** The other tables and views that its query and its checks name, each with its first line. */
    default Map<TableName, Integer> references() {
        return Map.of();
    }

    /** Returns whether there is a {@code __rejects} table beside it. */
    boolean quarantines();

    /** Returns the dialect of its query and conditions, which decides the engine that makes its rows. */
    default SqlDialect dialect() {
        return SqlDialect.DUCKDB;
    }
}
