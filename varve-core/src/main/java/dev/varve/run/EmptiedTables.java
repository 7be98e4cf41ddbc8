package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import dev.varve.catalog.Workspace;
import dev.varve.error.Failure;
import dev.varve.error.MissingVersion;
import dev.varve.model.Input;
import dev.varve.model.InputTimeline;
import dev.varve.project.ExternalTable;
import dev.varve.receipt.InputStamp;
import dev.varve.schema.TableName;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Window;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the {@code delta} sources that have lost all their rows. Their readers may hold the only copy, and the owner may be in the middle of a reload. */
record EmptiedTables(Workspace workspace) {
    /** Returns a failure for each such table among these. Their logs must be readable. */
    Map<TableName, Failure> among(Stream<TableName> tables) {
        return tables.filter(table ->
                        workspace.project().definitions().get(table) instanceof ExternalTable && isEmptied(table))
                .collect(toMap(
                        table -> table,
                        table -> new Failure(
                                "It has lost all its rows, and its readers would lose theirs. Nothing was changed. Wait until its owner has filled it again, or go ahead with: varve run %s+ --allow-loss"
                                        .formatted(table))));
    }

    private boolean isEmptied(TableName name) {
        if (workspace.tryToRead(name).isPresent()) {
            return false;
        }
        TableSnapshot table = workspace.catalog().snapshot(name);
        return table.exists()
                && !hasRows(table)
                && workspace.project().models().stream()
                        .filter(model -> !model.isView()
                                && model.reads().inputs().contains(name)
                                && workspace.tryToRead(model.name()).isEmpty())
                        .flatMap(
                                model -> workspace.catalog().snapshot(model.name()).state().receipts().values().stream()
                                        .flatMap(receipt -> receipt.input(name).stream())
                                        .filter(stamp -> stamp.pin().isEmpty())
                                        .max(Comparator.comparing(InputStamp::tableVersion))
                                        .stream())
                        .anyMatch(stamp -> hadRows(stamp, table));
    }

    private boolean hadRows(InputStamp stamp, TableSnapshot now) {
        if (now.state().hasForeignSlices()
                && stamp.newest().isPresent()
                && now.files().isEmpty()) {
            return true;
        }
        try {
            TableSnapshot then = workspace.catalog().snapshot(now.name(), stamp.tableVersion());
            // A table that was made anew has other rows under the same numbers.
            return hasRows(then)
                    || (stamp.window().mode() != Window.Mode.BY
                            && !then.state().hasForeignSlices()
                            && !stamp.content()
                                    .equals(new InputTimeline(
                                                    Input.of(workspace.project(), now.name()),
                                                    then.state(),
                                                    Map.of(),
                                                    workspace.zone())
                                            .read(stamp.window())
                                            .content()));
        } catch (MissingVersion e) {
            return true;
        }
    }

    private boolean hasRows(TableSnapshot table) {
        return table.files().stream().anyMatch(file -> file.statistics().isEmpty() || file.rows() > 0);
    }
}
