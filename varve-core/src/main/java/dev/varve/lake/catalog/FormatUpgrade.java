package dev.varve.lake.catalog;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Source;

/** Gives what a catalog reads the format of this release. */
public interface FormatUpgrade {
    TableSnapshot ofPast(TableSnapshot version);

    /** @param catalog has the tables that this one was built from */
    TableSnapshot ofLatest(TableSnapshot table, Catalog catalog);

    /** See {@link Catalog#asStored}. */
    Source asStored(Source declared, TableSnapshot table);
}
