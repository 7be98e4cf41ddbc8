package dev.varve.lake.workspace;

import dev.varve.lake.catalog.CachedStates;
import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.CloseIntent;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.CommitConflict;
import dev.varve.lake.table.NullElements;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.ClosedPeriod;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The only way to change a table. It exists only while its command holds the lake's lock, which it may share with others. */
public final class WriteSession {
    /** From then on, each commit looks whether other processes have come that need a share of the memory. */
    private static final Duration LONG_AT_WORK = Duration.ofSeconds(5);

    private final Workspace workspace;
    private final Storage.Lease lease;
    private final Supplier<Workspace> lake;
    private final Instant began;

    private WriteSession(Storage.Lease lease, Supplier<Workspace> lake, Optional<Instant> began) {
        this.workspace = lake.get();
        this.lease = lease;
        this.lake = lake;
        this.began = began.orElse(workspace.now());
    }

    /** Takes a storage's lock, and only then looks at the lake. */
    public static <T> T underLock(
            Storage storage,
            Writer.Access access,
            Waiting waiting,
            Supplier<Workspace> lake,
            Function<WriteSession, T> work) {
        try (Storage.Lease lease = storage.lease(access, waiting)) {
            return work.apply(new WriteSession(lease, lake, Optional.empty()));
        }
    }

    /**
     * Locks a table with its rejects for some work. Where another command has written meanwhile, the work gets a session that reads the lake anew.
     *
     * @throws WaitEnded if the command does not want to wait any longer
     */
    public <T> T inTurn(TableName table, Function<WriteSession, T> work) {
        return inTurn(table.owner().toString(), work);
    }

    /** As for a table, with the lock of something else. Its name must be no table's. */
    public <T> T inTurn(String name, Function<WriteSession, T> work) {
        return holding(() -> lease.lock().take(name), work);
    }

    /** Locks one of the lake's own files for a moment. The work must not wait for a turn. */
    public <T> T briefly(String file, Function<WriteSession, T> work) {
        return holding(() -> lease.lock().takeBriefly("_" + file), work);
    }

    @SuppressWarnings("try")
    private <T> T holding(Supplier<LakeLock.Turn> lock, Function<WriteSession, T> work) {
        if (!lease.lock().isShared()) {
            return work.apply(this);
        }
        try (LakeLock.Turn ignored = lock.get()) {
            if (lookAround().none()) {
                return work.apply(this);
            }
            WriteSession fresh = new WriteSession(lease, lake, Optional.of(began));
            T result = work.apply(fresh);
            fresh.catalog().production().rememberExternalTables();
            return result;
        }
    }

    private LakeLock.Others lookAround() {
        LakeLock.Others others = lease.lock().others();
        workspace.services().shareMemory(others.processesHere());
        return others;
    }

    public Project project() {
        return workspace.project();
    }

    public Catalog catalog() {
        return workspace.catalog();
    }

    public Clock clock() {
        return workspace.services().clock();
    }

    public Engines engines() {
        return workspace.engines();
    }

    /** The lake as it was when the lock was taken, with the commits of this session. */
    public Workspace workspace() {
        return workspace;
    }

    public Scratch scratch() {
        return lease.scratch();
    }

    /** @param operation what the table's history will call the commit */
    public Commit begin(TableSnapshot base, String operation) {
        return workspace.catalog().begin(base, operation, workspace.now()).inRun(began);
    }

    /** @throws CommitConflict if another tool has written to the table since the commit's base */
    public TableSnapshot commit(Commit commit) {
        NullElements.forbidden(commit).forEach((column, condition) -> refuseNulls(commit, column, condition));

        requireTurn(commit.base().name());
        TableSnapshot result = workspace.catalog().commit(commit);
        if (lease.lock().isShared() && !workspace.now().isBefore(began.plus(LONG_AT_WORK))) {
            try {
                lookAround();
            } catch (Failure e) {
                // The commit stands, and the next one looks again.
            }
        }
        return result;
    }

    private void requireTurn(TableName table) {
        if (!lease.lock().holds(table.owner().toString())) {
            throw new IllegalStateException(table + " is written out of its turn");
        }
    }

    private void refuseNulls(Commit commit, String column, String condition) {
        try (EngineSession session = engines().session()) {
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
        requireTurn(table);
        states().clear(table);
        workspace.catalog().drop(table);
    }

    /** See {@link Catalog#recordDefinitions}. */
    public Optional<String> recordDefinitions() {
        return catalog().isProduction()
                ? workspace
                        .projectHistory()
                        .ifLatest(project().text())
                        .or(() -> briefly("project", any -> catalog().recordDefinitions(project(), workspace.now())))
                : catalog().recordDefinitions(project(), workspace.now());
    }

    /** Writes a table's bookkeeping in today's format, if its log has it in an earlier one. */
    public void upgrade(TableName table) {
        if (catalog().isProduction() && catalog().production().awaitsUpgrade(table)) {
            commit(begin(catalog().snapshot(table), "UPGRADE"));
        }
    }

    /** Commits a close or a reopen to each of its tables. If some table cannot be read, the intent stays, and goes on counting. */
    public void carryOut(CloseIntent intent) {
        List<TableName> all = catalog().tables();
        for (TableName name : all.stream().filter(catalog()::isReadable).toList()) {
            TableSnapshot table = catalog().snapshot(name);
            Optional<ClosedPeriod> closed = intent.applyTo(table).closed();
            if (!closed.equals(table.state().closed())) {
                Commit commit = begin(table, intent.tag().isPresent() ? "CLOSE" : "REOPEN");
                closed.ifPresent(period ->
                        commit.parameter("closedThrough", period.lastDay().toString()));
                commit(commit.bookkeeping(update -> update.close(closed)));
            }
        }
        if (intent.tables().isEmpty()
                || all.stream().allMatch(catalog()::isReadable)
                || all.stream()
                        .filter(catalog()::isReadable)
                        .map(name -> catalog().snapshot(name).id())
                        .toList()
                        .containsAll(intent.tables().keySet())) {
            CloseIntent.delete(workspace.storage());
        }
    }

    public CachedStates states() {
        return new CachedStates(workspace.storage());
    }

    /** Returns notes that can be written. A reader's notes ignore writes. */
    public Notes notes() {
        return workspace.notes().writable();
    }
}
