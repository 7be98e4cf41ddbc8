package dev.varve.lake.workspace;

import dev.varve.lake.storage.Storage;
import dev.varve.project.Project;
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

    /** As {@link #read}, for a command that answers a user's question. */
    default Workspace query() {
        return read();
    }

    /** Takes the lock, and does the work. */
    <T> T write(Runnable onWait, Function<WriteSession, T> work);
}
