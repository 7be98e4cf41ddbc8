package dev.varve.command.inspect;

import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Some slices of each table, for asking whether a receipt has read any of them. */
final class SlicesRead {
    private final Project project;
    private final Map<TableName, NavigableMap<Instant, Slice>> byTable = new HashMap<>();
    private final Map<TableName, Input> inputs = new HashMap<>();

    SlicesRead(Project project) {
        this.project = project;
    }

    void put(TableName table, Collection<Slice> slices) {
        NavigableMap<Instant, Slice> byTime = new TreeMap<>();
        slices.forEach(slice -> byTime.put(slice.start(project.zone()), slice));
        byTable.put(table, byTime);
    }

    /** Returns the first of them that a stamp has read. */
    Optional<Slice> by(InputStamp stamp) {
        NavigableMap<Instant, Slice> slices = byTable.get(stamp.table().owner());
        if (slices == null || slices.isEmpty() || stamp.pin().isPresent()) {
            return Optional.empty();
        }
        Window window = stamp.window();
        if (window.mode() == Window.Mode.BY) {
            return Optional.of(slices.firstEntry().getValue());
        }
        Input input = inputs.computeIfAbsent(stamp.table(), table -> Input.of(project, table));
        Instant from = input.semantics() == Input.Semantics.FULL && window.mode() == Window.Mode.AS_OF
                ? stamp.newest().map(slice -> slice.start(project.zone())).orElse(Instant.MIN)
                : window.from();
        return Optional.ofNullable(slices.ceilingEntry(from))
                .filter(first -> first.getKey().isBefore(window.until()))
                .map(Map.Entry::getValue);
    }
}
