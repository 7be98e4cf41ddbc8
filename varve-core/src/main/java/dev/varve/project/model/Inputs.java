package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that is known of a model's inputs when it is planned.
 *
 * @param groups for each {@code by:} input, a digest of its rows in each of the model's slices that has any
 */
public record Inputs(List<InputTimeline> timelines, Map<TableName, Map<Slice, String>> groups) {
    public InputTimeline of(TableName table) {
        return timelines.stream()
                .filter(timeline -> timeline.input().table().equals(table))
                .findFirst()
                .orElseThrow();
    }

    /** Returns whether what a slice read is all still there, unchanged. */
    public boolean stillHolds(InputStamp stamp, Slice slice) {
        return !timeline(stamp).read(stamp.window()).touchesDropped()
                && stamp.content().equals(contentNow(stamp, slice));
    }

    /** Returns the digest that the rows in a stamp's window have now. */
    public String contentNow(InputStamp stamp, Slice slice) {
        return stamp.window().mode() == Window.Mode.BY && stamp.pin().isEmpty()
                ? groups.getOrDefault(stamp.table(), Map.of()).getOrDefault(slice, "")
                : timeline(stamp).read(stamp.window()).digest();
    }

    private InputTimeline timeline(InputStamp stamp) {
        return stamp.pin().map(pin -> of(stamp.table()).upTo(pin)).orElse(of(stamp.table()));
    }

    /** Returns those that have a say in which slices a model has. One that is read as it is now has none, unless no other could. */
    public Inputs rangingOver(Model model) {
        Set<TableName> silent = new HashSet<>(model.reads().onlyChecked());
        if (!groups.isEmpty()
                || sliced().stream()
                        .map(timeline -> timeline.input().table())
                        .anyMatch(table ->
                                !silent.contains(table) && !model.reads().isLatest(table))) {
            model.reads().inputs().stream().filter(model.reads()::isLatest).forEach(silent::add);
        }
        Map<TableName, Map<Slice, String>> ranging = new HashMap<>(groups);
        ranging.keySet().removeAll(silent);
        return new Inputs(
                timelines.stream()
                        .filter(timeline -> !silent.contains(timeline.input().table()))
                        .toList(),
                ranging);
    }

    List<InputTimeline> sliced() {
        return timelines.stream()
                .filter(timeline -> timeline.input().isSliced())
                .toList();
    }
}
