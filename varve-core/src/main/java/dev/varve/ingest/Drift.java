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
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Holds one file's columns against the table's, and applies the drift settings. */
record Drift(Source source, Typing typing, String file) {
    private static final String OPERATION = "op";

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
        String hint = renameHint(lost, gained);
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
            throw failure("it has the new column %s, and on_new_column is fail. To take it, list it under columns.%s"
                    .formatted(names(gained.stream()), hint));
        }
        if (!lost.isEmpty() && intake.onMissingColumn() == Intake.OnMissingColumn.FAIL) {
            throw failure(
                    "it lacks the column %s, and on_missing_column is fail. Deliver it again, or set on_missing_column: fill.%s"
                            .formatted(names(lost.stream()), hint));
        }
        return Stream.of(
                        gained.isEmpty() || intake.onNewColumn() != Intake.OnNewColumn.ADD
                                ? ""
                                : "adds the column " + names(gained.stream()) + ".",
                        lost.stream().noneMatch(slot -> source.rules().orderBy().contains(slot.name()))
                                ? ""
                                : "lacks a column of order_by, so its rows count as older than any that have one. Check the name.",
                        lost.isEmpty() ? "" : "lacks the column " + names(lost.stream()) + ", which is null there.",
                        hint.isEmpty() ? "" : "may have renamed a column." + hint)
                .filter(warning -> !warning.isEmpty())
                .toList();
    }

    /** Pairs each new column with the lost one whose name is nearest. */
    private static String renameHint(List<Slot> lost, List<Slot> gained) {
        List<String> candidates = new ArrayList<>(lost.stream().map(Slot::name).toList());
        List<String> lines = new ArrayList<>();
        for (Slot slot : gained) {
            Words.nearest(slot.name(), candidates).ifPresent(old -> {
                candidates.remove(old);
                lines.add("%s: {was: [%s]}"
                        .formatted(old, Json.quote(slot.spelling().orElse(slot.name()))));
            });
        }
        return lines.isEmpty() ? "" : " To keep it as one, add columns: {" + String.join(", ", lines) + "}";
    }

    private static String names(Stream<Slot> slots) {
        return Words.list(slots.map(Slot::name).toList());
    }

    private Failure failure(String problem) {
        return new Failure(file + ": " + problem);
    }
}
