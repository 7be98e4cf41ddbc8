package dev.varve.sqlport.session;

import dev.varve.shared.sql.SqlText;
import java.util.Optional;

/** What a statement asks for. All but a {@link Query} concern the session, and never reach the lake. */
sealed interface Command {
    record Empty() implements Command {}

    record Query(SqlText text) implements Command {}

    /** A statement that begins or ends a transaction. Only portals and {@code SET LOCAL} notice. */
    record Transaction(String tag, boolean open) implements Command {}

    /** A statement with nothing to do here. */
    record Nothing(String tag) implements Command {}

    /** @param value empty for the one that the session began with */
    record Set(String tag, String name, Optional<String> value, boolean local) implements Command {}

    /** @param all whether statements and portals go too, besides the settings */
    record Reset(String tag, boolean all) implements Command {}

    record Show(String name) implements Command {}

    /** @param name empty for all */
    record Deallocate(Optional<String> name) implements Command {}

    /** @param held whether it outlasts its transaction */
    record Declare(String cursor, SqlText query, boolean held) implements Command {}

    record Fetch(String cursor, long rows) implements Command {}

    /** @param cursor empty for all */
    record Close(Optional<String> cursor) implements Command {}
}
