package dev.varve.maintain;

import dev.varve.project.Project;
import dev.varve.table.TableSnapshot;
import dev.varve.value.SqlText;
import dev.varve.value.TableName;
import java.util.Optional;

/** An SQL statement that changes a table. It makes one commit, or none. */
public sealed interface Statement permits CreateTable, Insert, DropTable {
    /** What a statement did. */
    record Effect(String operation, TableName table, long version, long rows) {}

    /** Nothing, if the text is a query. */
    static Optional<Statement> parse(SqlText text) {
        Tokens tokens = new Tokens(text);
        if (tokens.take("create")) {
            return Optional.of(CreateTable.parse(tokens));
        }
        if (tokens.take("insert")) {
            return Optional.of(Insert.parse(tokens));
        }
        if (tokens.take("drop")) {
            return Optional.of(DropTable.parse(tokens));
        }
        return Optional.empty();
    }

    TableName table();

    /** Refuses a table that this statement may not change. */
    default void check(Project project, TableSnapshot stored) {
        Ownership.requireFree(project, stored);
    }

    /** Whether it makes sense for a table that does not exist. */
    default boolean needsTable() {
        return true;
    }

    /** @param bench its session knows the tables that the statement names */
    Effect run(Workbench bench, TableSnapshot stored);
}
