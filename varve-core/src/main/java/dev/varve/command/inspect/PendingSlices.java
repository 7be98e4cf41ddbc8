package dev.varve.command.inspect;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.project.Model;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The closed slices that a reopen would restate: those that are stale, and those that have read one. */
final class PendingSlices {
    private final Map<TableName, NavigableMap<Slice, String>> byTable = new HashMap<>();

    PendingSlices(Workspace workspace, ExpectedTables expected) {
        SlicesRead pending = new SlicesRead(workspace.project());
        for (Model model : workspace.project().models()) {
            NavigableMap<Slice, String> own = new TreeMap<>();
            if (!model.isView() && workspace.catalog().isReadable(model.name())) {
                TableState table = workspace.catalog().state(model.name());
                expected.held(model.name()).pending().forEach((slice, change) -> own.put(slice, change.reason()));
                table.stored()
                        .filter(receipt -> table.isClosed(receipt.slice()))
                        .forEach(receipt -> receipt.inputs().stream()
                                .flatMap(stamp ->
                                        pending
                                                .by(stamp)
                                                .map(slice -> slice.in(stamp.table()) + " is pending")
                                                .stream())
                                .findFirst()
                                .or(() -> Optional.ofNullable(own.lowerKey(receipt.slice()))
                                        .filter(any -> receipt.previous().isPresent())
                                        .map(any -> "the slice before it is pending"))
                                .ifPresent(why -> own.putIfAbsent(receipt.slice(), why)));
            }
            byTable.put(model.name(), own);
            pending.put(model.name(), own.keySet());
        }
    }

    NavigableMap<Slice, String> of(TableName table) {
        return byTable.getOrDefault(table, Collections.emptyNavigableMap());
    }
}
