package dev.varve.ingest;

import dev.varve.ingest.typing.Misfit;
import dev.varve.ingest.typing.Slot;
import dev.varve.ingest.typing.Typing;
import dev.varve.project.Feed;
import dev.varve.project.Intake;
import dev.varve.project.Source;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Holds one file's columns against the table's, and applies the drift settings. */
record Drift(Source source, Typing typing, String file) {
    private static final String OPERATION = "op";

    /** @param moved by how many places the column would have moved */
    private record Rename(Slot old, Slot now, int moved) {
        static final Comparator<Rename> LIKELIEST_FIRST =
                Comparator.comparing((Rename rename) -> !rename.keepsName()).thenComparingInt(Rename::moved);

        /** As from {@code sector} to {@code gics_sector}. */
        boolean keepsName() {
            return old.name().contains(now.name()) || now.name().contains(old.name());
        }
    }

    /** Whether this column says what a change does. */
    static boolean isOperation(Slot slot) {
        return slot.name().equals(OPERATION);
    }

    /** Refuses a file before any of its rows are read. */
    void checkHeader(List<String> header) {
        try {
            List<Slot> slots = typing.match(header);
            if (!typing.isFirst()
                    && slots.stream()
                            .allMatch(
                                    slot -> slot.status() == Slot.Status.NEW || slot.status() == Slot.Status.REFUSED)) {
                throw failure(
                        "its header (%s) shares no column with the table (%s), so the file may have lost its header, or be another source's. Deliver it again, set skip_leading_rows if that is a title, or add it to exclude."
                                .formatted(
                                        Words.list(header.stream()
                                                .map(Words::quote)
                                                .toList()),
                                        names(typing.columns().stream()
                                                .filter(slot -> slot.status() != Slot.Status.NEW))));
            }
            check(slots);
        } catch (Misfit e) {
            throw failure(e.getMessage() + " Rename one in the file.");
        }
    }

    /**
     * Refuses the file, or gives warnings about it.
     *
     * @param present the columns that it has
     */
    List<String> check(Collection<Slot> present) {
        Intake intake = source.intake();
        List<Slot> gained = present.stream()
                .filter(slot ->
                        slot.status() == Slot.Status.REFUSED || (slot.status() == Slot.Status.NEW && !typing.isFirst()))
                .toList();
        Set<Slot> has = Set.copyOf(present);
        List<Slot> lost = typing.columns().stream()
                .filter(slot -> slot.status() != Slot.Status.NEW && !has.contains(slot))
                .toList();
        String hint = renameHint(lost, gained, List.copyOf(present));
        for (Slot slot : lost) {
            if (source.required().contains(slot.name())) {
                throw failure("it has no column %s, which is the source's %s. It has %s.%s"
                        .formatted(
                                slot.name(),
                                source.rules().key().contains(slot.name()) ? "key" : "event_time",
                                names(present.stream()),
                                hint));
            }
        }
        if (source.delivery() == Source.Delivery.CDC
                && !source.is(Intake.Format.DMS)
                && !source.is(Intake.Format.DEBEZIUM)
                && source.feed().filter(feed -> feed.kind() == Feed.Kind.KAFKA).isEmpty()
                && present.stream().noneMatch(Drift::isOperation)) {
            throw failure(
                    "it has no column op, which says for a cdc source whether a row is an I, U or D. If it has another name, add columns: {op: {was: [its name]}}.");
        }
        if (!gained.isEmpty() && intake.onNewColumn() == Intake.OnNewColumn.FAIL) {
            throw failure("it has the new %s, and on_new_column is fail. To take %s, list %<s under columns.%s"
                    .formatted(columns(gained), gained.size() == 1 ? "it" : "them", hint));
        }
        if (!lost.isEmpty() && intake.onMissingColumn() == Intake.OnMissingColumn.FAIL) {
            throw failure(
                    "it lacks the %s, and on_missing_column is fail. Deliver it again, or set on_missing_column: fill.%s"
                            .formatted(columns(lost), hint));
        }
        return Stream.of(
                        gained.isEmpty() || intake.onNewColumn() != Intake.OnNewColumn.ADD
                                ? ""
                                : "adds the " + columns(gained) + ".",
                        lost.stream().noneMatch(slot -> source.rules().orderBy().contains(slot.name()))
                                ? ""
                                : "lacks a column of order_by, so its rows count as older than any that have one. Check the name.",
                        lost.isEmpty()
                                ? ""
                                : "lacks the %s, which %s null there."
                                        .formatted(columns(lost), lost.size() == 1 ? "is" : "are"),
                        hint.isEmpty() ? "" : "may have renamed a column." + hint)
                .filter(warning -> !warning.isEmpty())
                .toList();
    }

    /** Pairs new columns with lost ones, the likeliest pairs first. */
    private String renameHint(List<Slot> lost, List<Slot> gained, List<Slot> present) {
        Map<Slot, Integer> places = new HashMap<>();
        for (List<Slot> columns : List.of(typing.columns(), present)) {
            IntStream.range(0, columns.size()).forEach(i -> places.put(columns.get(i), i));
        }
        Set<Slot> paired = new HashSet<>();
        List<String> lines = new ArrayList<>();
        for (Rename rename : gained.stream()
                .flatMap(now -> lost.stream()
                        .map(old -> new Rename(
                                old, now, Math.abs(places.getOrDefault(old, 0) - places.getOrDefault(now, 0)))))
                .sorted(Rename.LIKELIEST_FIRST)
                .toList()) {
            if (!paired.contains(rename.old) && !paired.contains(rename.now)) {
                paired.addAll(List.of(rename.old, rename.now));
                lines.add("%s: {was: [%s]}"
                        .formatted(
                                rename.old.name(),
                                Json.quote(rename.now.spelling().orElse(rename.now.name()))));
            }
        }
        return lines.isEmpty() ? "" : " To keep it as one, add columns: {" + String.join(", ", lines) + "}";
    }

    private static String columns(List<Slot> slots) {
        return (slots.size() == 1 ? "column " : "columns ") + names(slots.stream());
    }

    private static String names(Stream<Slot> slots) {
        return Words.list(slots.map(Slot::name).toList());
    }

    private Failure failure(String problem) {
        return new Failure(file + ": " + problem);
    }
}
