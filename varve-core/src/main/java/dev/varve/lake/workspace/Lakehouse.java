package dev.varve.lake.workspace;

import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.Storage;
import dev.varve.project.Project;
import dev.varve.shared.schema.TableName;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Function;

/**
 * A project and its lake, before any table has been read. A command either reads or writes. A writer gets its view of the lake only
 * once it holds the lock, so it cannot act on a table as it was while it waited.
 */
public interface Lakehouse {
    Project project();

    Services services();

    /** Returns where the command may write. */
    Storage storage();

    /** @param date the value of {@code $today}, if it is not the clock's */
    Lakehouse on(Optional<LocalDate> date);

    /** Refuses what only production can do, unless this is production. */
    ProductionLake requireProduction(String what);

    /** Returns a view that reads each table once. */
    Workspace read();

    /** As {@link #read}, for a command that tells of the tables. */
    default Workspace inspect() {
        return read();
    }

    /** As {@link #read}, for a command that gives rows. */
    default Workspace query() {
        return read();
    }

    /** Waits for a still lake, and does the work. */
    <T> T write(Waiting waiting, Function<WriteSession, T> work);

    /** Does the work beside other writers. It may change a table only in that table's {@linkplain WriteSession#inTurn turn}. */
    default <T> T share(Waiting waiting, Function<WriteSession, T> work) {
        return write(waiting, work);
    }

    /** Waits for one table's turn, and does the work. */
    default <T> T write(TableName table, Waiting waiting, Function<WriteSession, T> work) {
        return share(waiting, writer -> writer.inTurn(table, work));
    }
}
