package dev.varve.model;

import dev.varve.project.Model;
import dev.varve.receipt.InputStamp;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.util.HashMap;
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
        InputTimeline timeline =
                stamp.pin().map(pin -> of(stamp.table()).upTo(pin)).orElse(of(stamp.table()));
        InputTimeline.Reading reading = timeline.read(stamp.window());
        boolean grouped = stamp.window().mode() == Window.Mode.BY && stamp.pin().isEmpty();
        return !reading.touchesDropped()
                && stamp.content()
                        .equals(
                                grouped
                                        ? groups.getOrDefault(stamp.table(), Map.of())
                                                .getOrDefault(slice, "")
                                        : reading.content());
    }

    /** Returns those that have a say in which slices a model has. */
    public Inputs rangingOver(Model model) {
        Set<TableName> onlyChecked = model.reads().onlyChecked();
        Map<TableName, Map<Slice, String>> ranging = new HashMap<>(groups);
        ranging.keySet().removeAll(onlyChecked);
        return new Inputs(
                timelines.stream()
                        .filter(timeline ->
                                !onlyChecked.contains(timeline.input().table()))
                        .toList(),
                ranging);
    }

    List<InputTimeline> sliced() {
        return timelines.stream()
                .filter(timeline -> timeline.input().isSliced())
                .toList();
    }
}
