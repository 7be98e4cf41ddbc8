package dev.varve.command.dml;

import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.schema.TableName;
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
        Ownership.requireDroppable(workspace.project(), workspace.catalog(), stored);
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
