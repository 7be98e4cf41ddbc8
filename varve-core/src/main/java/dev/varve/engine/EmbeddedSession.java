package dev.varve.engine;

import dev.varve.value.Column;
import dev.varve.value.Relation;

/** A session in this process. Beyond what every engine does, it takes all of DuckDB's dialect, and so reads landing files and users' queries. */
public interface EmbeddedSession extends Session {
    /** As {@link #prepare}, but columns that share a name are numbered. */
    Relation prepareForDisplay(String select);

    /**
     * The rows, with a last column that counts them from 1. They are held until the session ends, so that every core can work on
     * them; a query that counts as it goes runs on one.
     */
    Relation holdCounted(Relation rows, Column count);

    /** From here on, {@link #prepare} leaves a time without a zone as it is, and makes no instant of it. For work on a table that declares one. */
    void keepZonelessTimes();

    /** A new session in the same zone. A session streams one result at a time. */
    EmbeddedSession sibling();
}
