package dev.varve.catalog;

import dev.varve.schema.TableName;
import dev.varve.storage.Scratch;
import dev.varve.table.Commit;
import dev.varve.table.CommitConflict;
import dev.varve.table.TableSnapshot;

/** The only way to change a table. It exists only within {@link Lakehouse#write}, which holds the lake's lock. */
public final class WriteSession {
    private final Workspace workspace;
    private final Scratch scratch;

    WriteSession(Workspace workspace, Scratch scratch) {
        this.workspace = workspace;
        this.scratch = scratch;
    }

    /** The lake as it was when the lock was taken, with the commits of this session. */
    public Workspace workspace() {
        return workspace;
    }

    public Scratch scratch() {
        return scratch;
    }

    /** @param operation what the table's history will call the commit */
    public Commit begin(TableSnapshot base, String operation) {
        return new Commit(base, operation, workspace.now());
    }

    /** @throws CommitConflict if another tool has written to the table since the commit's base */
    public TableSnapshot commit(Commit commit) {
        return workspace.catalog().commit(commit);
    }

    /** Makes no version if the commit would change nothing. */
    public TableSnapshot commitIfChanged(Commit commit) {
        return commit.isEmpty() ? commit.base() : commit(commit);
    }

    /** Makes an old version of a table current, in a new commit. */
    public TableSnapshot restore(TableSnapshot older) {
        return commit(begin(workspace.catalog().snapshot(older.name()), "RESTORE")
                .restore(older)
                .parameter("version", String.valueOf(older.version())));
    }

    public void drop(TableName table) {
        workspace.catalog().drop(table);
    }

    /** Returns notes that can be written. A reader's notes ignore writes. */
    public Notes notes() {
        return new Notes(workspace.storage(), true);
    }
}
