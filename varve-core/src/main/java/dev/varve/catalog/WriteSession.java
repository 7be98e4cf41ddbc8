package dev.varve.catalog;

import dev.varve.engine.EngineSession;
import dev.varve.error.Failure;
import dev.varve.project.Definitions;
import dev.varve.schema.TableName;
import dev.varve.storage.Scratch;
import dev.varve.table.Commit;
import dev.varve.table.CommitConflict;
import dev.varve.table.Fork;
import dev.varve.table.NullElements;
import dev.varve.table.TableSnapshot;
import java.util.Optional;

/** The only way to change a table. It exists only within {@link Lakehouse#write}, which holds the lake's lock. */
public final class WriteSession {
    private final Workspace workspace;
    private final Scratch scratch;

    private final Optional<Overlay> promoted;
    private volatile boolean committed;

    WriteSession(Workspace workspace, Scratch scratch, Optional<Overlay> promoted) {
        this.promoted = promoted;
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
        return workspace.catalog().begin(base, operation, workspace.now());
    }

    /** @throws CommitConflict if another tool has written to the table since the commit's base */
    public TableSnapshot commit(Commit commit) {
        NullElements.forbidden(commit).forEach((column, condition) -> refuseNulls(commit, column, condition));
        committed = true;
        return workspace.catalog().commit(commit);
    }

    public boolean hasCommitted() {
        return committed;
    }

    private void refuseNulls(Commit commit, String column, String condition) {
        try (EngineSession session = workspace.session()) {
            if (!session.query("SELECT 1 FROM %s WHERE %s LIMIT 1"
                            .formatted(session.scan(commit.newRows()).from(), condition))
                    .isEmpty()) {
                throw new Failure(
                        "%s declares that the arrays or maps in %s hold no nulls, and a new row has one. Leave the nulls out, as list_filter does."
                                .formatted(commit.base().name(), column));
            }
        }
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
        states().clear(table);
        workspace.catalog().drop(table);
    }

    /** Lets the lake, or the environment, know the project's definitions from now on. Returns their id in production's history. */
    public Optional<String> recordDefinitions() {
        Definitions definitions = workspace.project().text();
        ProjectHistory history = workspace.projectHistory();
        Optional<Overlay> overlay = workspace.catalog().overlay();
        if (overlay.isPresent()) {
            overlay.get().environment().record(workspace.project(), history);
            return Optional.empty();
        }
        if (definitions.equals(Definitions.NONE)) {
            return Optional.empty();
        }
        String id = history.record(definitions, workspace.now());
        promoted.ifPresent(tried -> tried.environment().rebase(id, history));
        return Optional.of(id);
    }

    public CachedStates states() {
        return new CachedStates(workspace.storage());
    }

    /** Returns notes that can be written. A reader's notes ignore writes. */
    public Notes notes() {
        return workspace.notes().writable();
    }

    /** Returns the environment that this session promotes, if it promotes one. */
    public Optional<Overlay> promoted() {
        return promoted;
    }

    /** Returns the fork whose slices a table may adopt: the promoted environment's, or, within an environment, the one that is being replaced. */
    public Optional<Fork> offer(TableName table) {
        return promoted.isPresent()
                ? promoted.get().fork(table)
                : workspace.catalog().overlay().flatMap(overlay -> overlay.aside(table));
    }

    /** Removes an environment's fork, so that production's table shows again. */
    public void unfork(TableName table) {
        workspace.catalog().overlay().orElseThrow().remove(table);
    }

    /** Removes the forks that {@link Overlay#setAside} has put aside, where no commit has replaced them. */
    public void discardAside(TableName table) {
        workspace.catalog().overlay().orElseThrow().discardAside(table);
    }
}
