package dev.varve.model;

import dev.varve.value.InputStamp;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import java.util.List;
import java.util.Map;

/**
 * All that is known of a model's inputs when it is planned.
 *
 * @param groups for each {@code by:} input, a digest of its rows in each of the model's slices that has any
 */
public record Inputs(List<Timeline> timelines, Map<TableName, Map<Slice, String>> groups) {
    public Timeline of(TableName table) {
        return timelines.stream()
                .filter(timeline -> timeline.input().table().equals(table))
                .findFirst()
                .orElseThrow();
    }

    /** Whether what a slice read is all still there, unchanged. */
    public boolean stillHolds(InputStamp stamp, Slice slice) {
        Timeline timeline = stamp.pin().map(pin -> of(stamp.table()).upTo(pin)).orElse(of(stamp.table()));
        Timeline.Reading reading = timeline.read(stamp.window());
        boolean grouped = stamp.window().mode() == Window.Mode.BY && stamp.pin().isEmpty();
        return !reading.touchesDropped()
                && stamp.content()
                        .equals(
                                grouped
                                        ? groups.getOrDefault(stamp.table(), Map.of())
                                                .getOrDefault(slice, "")
                                        : reading.content());
    }

    List<Timeline> sliced() {
        return timelines.stream()
                .filter(timeline -> timeline.input().isSliced())
                .toList();
    }
}
