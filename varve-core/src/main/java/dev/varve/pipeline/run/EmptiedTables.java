package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Window;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the {@code delta} sources that have lost all their rows. Their readers may hold the only copy, and the owner may be in the middle of a reload. */
record EmptiedTables(Project project, Catalog catalog) {
    /** Returns a failure for each such table among these. Their logs must be readable. */
    Map<TableName, Failure> among(Stream<TableName> tables) {
        return tables.filter(table -> project.isExternal(table) && isEmptied(table))
                .collect(toMap(
                        table -> table,
                        table -> new Failure(
                                "It has lost all its rows, and its readers would lose theirs. Nothing was changed. Wait until its owner has filled it again, or go ahead with: varve run %s+ --allow-loss"
                                        .formatted(table))));
    }

    private boolean isEmptied(TableName name) {
        if (catalog.tryToRead(name).isPresent()) {
            return false;
        }
        TableSnapshot table = catalog.snapshot(name);
        return table.exists()
                && !hasRows(table)
                && project.models().stream()
                        .filter(model -> !model.isView()
                                && model.reads().inputs().contains(name)
                                && catalog.isReadable(model.name()))
                        .flatMap(model -> catalog.state(model.name()).receipts().values().stream()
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
            TableSnapshot then = catalog.snapshot(now.name(), stamp.tableVersion());
            // A table that was made anew has other rows under the same numbers.
            return hasRows(then)
                    || (stamp.window().mode() != Window.Mode.BY
                            && !then.state().hasForeignSlices()
                            && !stamp.content()
                                    .equals(new InputTimeline(
                                                    Input.of(project, now.name()), then.state(), project.zone())
                                            .read(stamp.window())
                                            .digest()));
        } catch (MissingVersion e) {
            return true;
        }
    }

    private boolean hasRows(TableSnapshot table) {
        return table.files().stream().anyMatch(file -> file.statistics().isEmpty() || file.rows() > 0);
    }
}
