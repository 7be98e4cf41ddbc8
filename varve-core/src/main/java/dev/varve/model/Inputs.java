package dev.varve.model;

import dev.varve.value.Slice;
import dev.varve.value.TableName;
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

    List<Timeline> sliced() {
        return timelines.stream()
                .filter(timeline -> timeline.input().isSliced())
                .toList();
    }
}
