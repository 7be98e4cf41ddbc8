package dev.varve.maintain;

import dev.varve.project.Project;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.TableName;
import java.util.Comparator;

/** {@code DROP TABLE [IF EXISTS] name}. A table's rejects go with it. */
record DropTable(TableName table, boolean ifExists) implements Statement {
    static DropTable parse(Tokens tokens) {
        tokens.expect("table");
        boolean ifExists = tokens.take("if", "exists");
        DropTable drop = new DropTable(tokens.table(), ifExists);
        tokens.expectEnd();
        return drop;
    }

    @Override
    public void check(Project project, TableSnapshot stored) {
        Ownership.requireDroppable(project, stored);
    }

    @Override
    public boolean needsTable() {
        return !ifExists;
    }

    @Override
    public Effect run(Workbench bench, TableSnapshot stored) {
        bench.lake().tables().stream()
                .filter(other -> other.equals(table) || other.owner().equals(table))
                .sorted(Comparator.reverseOrder())
                .forEach(bench.lake()::drop);
        return new Effect(
                "DROP TABLE",
                table,
                stored.version(),
                stored.files().stream().mapToLong(DataFile::rows).sum());
    }
}
