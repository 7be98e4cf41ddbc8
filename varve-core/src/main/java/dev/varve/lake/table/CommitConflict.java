package dev.varve.lake.table;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;

/** Another writer committed first. Nothing was changed, and the work must be planned again. */
public final class CommitConflict extends Failure {
    CommitConflict(TableName table, long version) {
        super("Another writer committed version " + version + " of " + table
                + " first. Nothing was changed; run the command again.");
    }
}
