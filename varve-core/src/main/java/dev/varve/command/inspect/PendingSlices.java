package dev.varve.command.inspect;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.project.Model;
import dev.varve.project.model.Input;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The closed slices that a reopen would restate: those that are stale, and those that have read one. */
final class PendingSlices {
    private final Map<TableName, NavigableMap<Slice, String>> byTable = new HashMap<>();
    private final Workspace workspace;

    PendingSlices(Workspace workspace, ExpectedTables expected) {
        this.workspace = workspace;
        for (Model model : workspace.project().models()) {
            NavigableMap<Slice, String> own = new TreeMap<>();
            if (!model.isView() && workspace.catalog().isReadable(model.name())) {
                TableState table = workspace.catalog().state(model.name());
                expected.held(model.name()).pending().forEach((slice, change) -> own.put(slice, change.reason()));
                table.stored()
                        .filter(receipt -> table.isClosed(receipt.slice()))
                        .forEach(receipt -> receipt.inputs().stream()
                                .flatMap(stamp -> cause(stamp).stream())
                                .findFirst()
                                .or(() -> Optional.ofNullable(own.lowerKey(receipt.slice()))
                                        .filter(any -> receipt.previous().isPresent())
                                        .map(any -> "the slice before it is pending"))
                                .ifPresent(why -> own.putIfAbsent(receipt.slice(), why)));
            }
            byTable.put(model.name(), own);
        }
    }

    NavigableMap<Slice, String> of(TableName table) {
        return byTable.getOrDefault(table, Collections.emptyNavigableMap());
    }

    private Optional<String> cause(InputStamp stamp) {
        NavigableMap<Slice, String> pending = of(stamp.table().owner());
        if (pending.isEmpty() || stamp.pin().isPresent()) {
            return Optional.empty();
        }
        Input input = Input.of(workspace.project(), stamp.table());
        Window window = stamp.window();
        Instant from = input.semantics() == Input.Semantics.FULL && window.mode() == Window.Mode.AS_OF
                ? stamp.newest().map(slice -> slice.start(workspace.zone())).orElse(Instant.MIN)
                : window.from();
        return pending.keySet().stream()
                .filter(slice -> window.mode() == Window.Mode.BY
                        || (!slice.start(workspace.zone()).isBefore(from)
                                && slice.start(workspace.zone()).isBefore(window.until())))
                .findFirst()
                .map(slice -> slice.in(stamp.table()) + " is pending");
    }
}
