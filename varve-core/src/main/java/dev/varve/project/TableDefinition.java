package dev.varve.project;

import dev.varve.schema.TableName;
import dev.varve.sql.SqlDialect;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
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

    /** A table without {@code _slice} is reported as a whole. */
    default Slice reportedAs(Slice slice) {
        return tableGrain() == Grain.WHOLE ? Slice.WHOLE : slice;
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
