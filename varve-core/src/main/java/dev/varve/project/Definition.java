package dev.varve.project;

import dev.varve.value.Grain;
import dev.varve.value.SqlDialect;
import dev.varve.value.TableName;

/** What the project says a table is. */
public sealed interface Definition permits Source, Mount, Model {
    TableName name();

    Place place();

    Rules rules();

    /** {@link Grain#WHOLE} if the stored table has no {@code _slice}. */
    Grain tableGrain();

    /** Whether there is a {@code __rejects} table beside it. */
    boolean quarantines();

    /** That of its query and its conditions, and so the engine that makes its rows. */
    default SqlDialect dialect() {
        return SqlDialect.DUCKDB;
    }
}
