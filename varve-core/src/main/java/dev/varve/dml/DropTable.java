package dev.varve.dml;

import dev.varve.catalog.Ownership;
import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.catalog.WriteSession;
import dev.varve.schema.TableName;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import java.util.Comparator;

/** {@code DROP TABLE [IF EXISTS] name}. A table's rejects go with it. */
record DropTable(TableName table, boolean ifExists) implements Statement {
    static DropTable parse(StatementTokens tokens) {
        tokens.expect("table");
        boolean ifExists = tokens.take("if", "exists");
        DropTable drop = new DropTable(tokens.table(), ifExists);
        tokens.expectEnd();
        return drop;
    }

    @Override
    public void check(Workspace workspace, TableSnapshot stored) {
        Ownership.requireDroppable(workspace, stored);
    }

    @Override
    public boolean needsTable() {
        return !ifExists;
    }

    @Override
    public Effect run(WriteSession writer, QueryContext context, TableSnapshot stored) {
        context.catalog().tables().stream()
                .filter(other -> other.equals(table) || other.owner().equals(table))
                .sorted(Comparator.reverseOrder())
                .forEach(writer::drop);
        return new Effect(
                "DROP TABLE",
                table,
                stored.version(),
                stored.files().stream().mapToLong(DataFile::rows).sum());
    }
}
