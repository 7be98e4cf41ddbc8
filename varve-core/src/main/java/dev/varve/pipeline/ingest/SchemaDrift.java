package dev.varve.pipeline.ingest;

import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.DriftPolicy.OnMissingColumn;
import dev.varve.project.DriftPolicy.OnNewColumn;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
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

/** Compares one file's columns with the table's, and applies {@code on_new_column} and {@code on_missing_column}. */
record SchemaDrift(Source source, SchemaInference inference, String file) {
    private static final String OPERATION = "op";

    /** @param moved by how many places the column would have moved */
    private record Rename(SourceColumn old, SourceColumn now, int moved) {
        static final Comparator<Rename> LIKELIEST_FIRST =
                Comparator.comparing((Rename rename) -> !rename.keepsName()).thenComparingInt(Rename::moved);

        /** Returns whether one name contains the other, as with {@code sector} and {@code gics_sector}. */
        boolean keepsName() {
            return old.name().contains(now.name()) || now.name().contains(old.name());
        }
    }

    /** Returns whether this column says what a change does. */
    static boolean isOperation(SourceColumn column) {
        return column.name().equals(OPERATION);
    }

    /** Refuses a file before any of its rows are read. */
    void checkHeader(List<String> header) {
        try {
            List<SourceColumn> columns = inference.match(header);
            if (!inference.isFirst()
                    && columns.stream()
                            .skip(source.landing().files().columns().size())
                            .allMatch(column -> column.status() == SourceColumn.Status.NEW
                                    || column.status() == SourceColumn.Status.REFUSED)) {
                throw failure(
                        "its header (%s) shares no column with the table (%s), so the file may have lost its header, or be another source's. Deliver it again, set skip_leading_rows if that is a title, or add it to exclude."
                                .formatted(
                                        Words.list(header.stream()
                                                .map(Words::quote)
                                                .toList()),
                                        names(inference.columns().stream()
                                                .filter(column -> column.status() != SourceColumn.Status.NEW))));
            }
            check(columns);
        } catch (BadRow e) {
            throw failure(e.getMessage() + " Rename one in the file, or set duplicate_headers: number.");
        }
    }

    /**
     * Refuses the file, or gives warnings about it.
     *
     * @param present the columns that it has
     */
    List<String> check(Collection<SourceColumn> present) {
        IntakeSettings intake = source.intake();
        refuseTheWrongNamesake(present);
        List<SourceColumn> gained = present.stream()
                .filter(column -> column.status() == SourceColumn.Status.REFUSED
                        || (column.status() == SourceColumn.Status.NEW && !inference.isFirst()))
                .toList();
        Set<SourceColumn> has = Set.copyOf(present);
        List<SourceColumn> lost = inference.columns().stream()
                .filter(column -> column.status() != SourceColumn.Status.NEW && !has.contains(column))
                .toList();
        // A column that no file has had cannot have been renamed, but the key may go by another header.
        String hint = renameHint(
                lost.stream()
                        .filter(column -> column.spelling().isPresent()
                                || source.required().contains(column.name()))
                        .toList(),
                gained,
                List.copyOf(present));
        for (SourceColumn column : lost) {
            if (source.required().contains(column.name())) {
                throw failure("it has no column %s, which is the source's %s. It has %s.%s"
                        .formatted(
                                column.name(),
                                source.rules().key().contains(column.name()) ? "key" : "event_time",
                                names(present.stream()),
                                hint));
            }
        }
        if (source.delivery() == Source.Delivery.CDC
                && source.changeLogFormat().isPlain()
                && !source.readsTopic()
                && present.stream().noneMatch(SchemaDrift::isOperation)) {
            throw failure(
                    "it has no column op, which says for a cdc source whether a row is an I, U or D. If it has another name, add columns: {op: {was: [its name]}}.");
        }
        if (!gained.isEmpty() && intake.drift().onNewColumn() == OnNewColumn.FAIL) {
            throw failure("it has the new %s, and on_new_column is fail. To take %s, list %<s under columns.%s"
                    .formatted(columns(gained), gained.size() == 1 ? "it" : "them", hint));
        }
        if (!lost.isEmpty() && intake.drift().onMissingColumn() == OnMissingColumn.FAIL) {
            throw failure(
                    "it lacks the %s, and on_missing_column is fail. Deliver it again, or set on_missing_column: fill.%s"
                            .formatted(columns(lost), hint));
        }
        return Stream.of(
                        gained.isEmpty() || intake.drift().onNewColumn() != OnNewColumn.ADD
                                ? ""
                                : "adds the " + columns(gained) + ".",
                        lost.stream()
                                        .noneMatch(column ->
                                                source.rules().orderBy().contains(column.name()))
                                ? ""
                                : "lacks a column of order_by, so its rows, but for deletes, count as older than any that have one.",
                        lost.isEmpty()
                                ? ""
                                : "lacks the %s, which %s null there.%s"
                                        .formatted(
                                                columns(lost),
                                                lost.size() == 1 ? "is" : "are",
                                                typoHint(lost, present)),
                        hint.isEmpty() ? "" : "may have renamed a column." + hint)
                .filter(warning -> !warning.isEmpty())
                .toList();
    }

    /** A setting that names {@code _id} means the column {@code id}, which is another one where the file has both headers. */
    private void refuseTheWrongNamesake(Collection<SourceColumn> present) {
        for (SourceColumn column : present) {
            String header = ColumnNames.declared(column.spelling().orElse(""));
            if (source.intake().underscored().contains(header)
                    && !column.name().equals(source.intake().columnFor(header))) {
                throw failure(
                        "it has the headers %s and %s, so a setting that names the first would get the second. Keep the underscore with columns: {%1$s: {}}."
                                .formatted(header, ColumnNames.normalize(header)));
            }
        }
    }

    /** A declared column that no file has had may be a slip of the pen. */
    private static String typoHint(List<SourceColumn> lost, Collection<SourceColumn> present) {
        List<String> names = present.stream().map(SourceColumn::name).toList();
        return lost.stream()
                .filter(column -> column.spelling().isEmpty()
                        && !Words.suggest(column.name(), names).isEmpty())
                .map(column -> " No file has had %s, which the settings name.%s"
                        .formatted(column.name(), Words.suggest(column.name(), names)))
                .findFirst()
                .orElse("");
    }

    /** Pairs new columns with lost ones, the likeliest pairs first. */
    private String renameHint(List<SourceColumn> lost, List<SourceColumn> gained, List<SourceColumn> present) {
        Map<SourceColumn, Integer> places = new HashMap<>();
        for (List<SourceColumn> columns : List.of(inference.columns(), present)) {
            IntStream.range(0, columns.size()).forEach(i -> places.put(columns.get(i), i));
        }
        Set<SourceColumn> paired = new HashSet<>();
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
        return lines.isEmpty()
                ? ""
                : " To keep it as one, under the name that models know, add columns: {" + String.join(", ", lines)
                        + "}";
    }

    private static String columns(List<SourceColumn> columns) {
        return (columns.size() == 1 ? "column " : "columns ") + names(columns.stream());
    }

    private static String names(Stream<SourceColumn> columns) {
        return Words.list(columns.map(SourceColumn::name).toList());
    }

    private Failure failure(String problem) {
        return new Failure(file + ": " + problem);
    }
}
