package dev.varve;

import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.spi.Dialect;
import dev.varve.spi.ServerRecords;
import java.util.function.Supplier;

/** The way in for Varve's own modules. It is not part of the API, and may change in any release. */
public final class Internals {
    private Internals() {}

    /** Turns the inner packages' errors into the API's. */
    public static <T> T translating(Supplier<T> work) {
        return VarveException.translating(work);
    }

    /** The server's own records in the lake, which no other program may write. */
    public static ServerRecords serverRecords(Varve varve) {
        Lakehouse lakehouse = varve.lakehouse();
        return Workspace.serverRecords(lakehouse.storage(), lakehouse.project());
    }

    /** Returns a reader's request whose text is in another dialect. */
    public static SqlRequest inDialect(SqlRequest request, Dialect dialect) {
        return request.in(dialect);
    }
}
