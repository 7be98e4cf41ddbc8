package dev.varve.spi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.SqlText;
import java.util.List;
import java.util.Optional;

/** Turns a reader's query in another dialect into DuckDB's. What it gives passes the same guards as any other query. */
public interface Dialect {
    /** @param isView whether the engine may hold the columns in other types than those in which they would be stored */
    record Table(Schema columns, boolean isView) {}

    /** What a translation may learn of the lake. It tells no more than the reader's own queries could. */
    interface Lake {
        /** Returns DuckDB's parse tree of one SELECT, and refuses anything else. */
        JsonNode parse(String query);

        /** Returns the granted table that a name of up to three parts means. */
        Optional<Table> find(List<String> name);

        /** Returns the refusal of a name that means no such table. */
        RuntimeException noTable(List<String> name);

        /** Changes one of DuckDB's settings for this query, and so also for any view that it reads. */
        void set(String setting, String value);
    }

    String translate(SqlText query, Lake lake);
}
