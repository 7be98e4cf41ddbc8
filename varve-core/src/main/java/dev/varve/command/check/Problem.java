package dev.varve.command.check;

import dev.varve.project.FileLine;
import dev.varve.project.LocatedFailure;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;

/** Something that would fail a table's next load or build. */
public record Problem(TableName table, FileLine place, String message) {
    /** @param place for a failure that names none itself */
    static Problem of(TableName table, FileLine place, Failure failure) {
        return failure instanceof LocatedFailure located
                ? new Problem(table, located.place(), located.problem())
                : new Problem(table, place, Failure.messageOf(failure));
    }
}
