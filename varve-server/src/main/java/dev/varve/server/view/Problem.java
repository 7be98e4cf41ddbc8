package dev.varve.server.view;

import dev.varve.Status;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Slices of one table that have failed, or are blocked, for the same reason. */
public record Problem(String table, State state, List<Slice> slices, String message) {
    public static List<Problem> failures(Status.Table table) {
        return grouped(
                table,
                State.FAILED,
                table.failed().stream()
                        .map(failure -> Map.entry(TableView.sliceOf(failure.slice()), failure.message())));
    }

    /** Returns its failures, and then what it waits for. */
    public static List<Problem> all(Status.Table table) {
        Stream<Map.Entry<Slice, String>> blocked = table.blocked().stream()
                .map(slice -> Map.entry(Slice.stored(slice), table.reasons().getOrDefault(slice, "")));
        return Stream.concat(failures(table).stream(), grouped(table, State.BLOCKED, blocked).stream())
                .toList();
    }

    private static List<Problem> grouped(Status.Table table, State state, Stream<Map.Entry<Slice, String>> reasons) {
        Map<String, List<Slice>> byMessage = new LinkedHashMap<>();
        reasons.forEach(reason -> byMessage
                .computeIfAbsent(reason.getValue(), message -> new ArrayList<>())
                .add(reason.getKey()));
        return byMessage.entrySet().stream()
                .map(same -> new Problem(table.table(), state, same.getValue(), same.getKey()))
                .toList();
    }

    public String where() {
        return slices.stream().anyMatch(Slice::isWhole) ? table : table + " " + Slice.fold(slices);
    }

    /** Returns the part of it that concerns these slices, if any. What concerns a table as a whole concerns each slice. */
    Stream<Problem> within(Predicate<Slice> wanted) {
        List<Slice> some = slices.stream()
                .filter(slice -> slice.isWhole() || wanted.test(slice))
                .toList();
        return some.isEmpty() ? Stream.empty() : Stream.of(new Problem(table, state, some, message));
    }
}
