package dev.varve.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.catalog.Notes;
import dev.varve.catalog.Workspace;
import dev.varve.engine.EngineSession;
import dev.varve.engine.Row;
import dev.varve.error.Failure;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.InputTimeline;
import dev.varve.model.ResolvedModel;
import dev.varve.model.UsedColumns;
import dev.varve.receipt.TableState;
import dev.varve.schema.Schema;
import dev.varve.sql.Relation;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.text.Json;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** For a {@code by:} read, a digest of the input's rows in each of the model's slices. It is the only part of planning that reads data. */
record ByColumnDigests(Workspace workspace, Notes notes) {
    /** Marks a digest of the used columns. Receipts from before the cut-off have one of all columns, which holds until that changes. */
    private static final String OF_USED = "u";

    /** @param own the model's table */
    Map<Slice, String> of(ResolvedModel resolved, Input input, String column, TableState own) {
        Map<Slice, String> older = new HashMap<>();
        own.receipts()
                .forEach((slice, receipt) -> receipt.input(input.table())
                        .filter(stamp -> stamp.pin().isEmpty()
                                && !stamp.readNothing()
                                && !stamp.content().startsWith(OF_USED))
                        .ifPresent(stamp -> older.put(slice, stamp.content())));
        Map<Slice, String> digests = new HashMap<>();
        groups(resolved, input, column, !older.isEmpty())
                .path("groups")
                .properties()
                .forEach(group -> {
                    Slice slice = Slice.parse(group.getKey());
                    String ofAll = group.getValue().path(1).asText();
                    digests.put(
                            slice,
                            ofAll.equals(older.get(slice))
                                    ? ofAll
                                    : OF_USED + group.getValue().path(0).asText());
                });
        return digests;
    }

    /** Warns of the rows that lie in no slice, unless that has been done since there were last none. Call this after the model has been planned. */
    Optional<String> warnOfUntimedRows(ResolvedModel resolved, Input input, String column) {
        String name = note(resolved, input);
        if (!(notes.read(name) instanceof ObjectNode noted)
                || noted.path("untimed").asLong() == 0
                || noted.path("warned").asBoolean()) {
            return Optional.empty();
        }
        notes.write(name, noted.put("warned", true));
        return Optional.of("%s reads %s by %s, which is null in %s. Those lie in no slice, so it does not see them."
                .formatted(
                        resolved.name(),
                        input.table(),
                        column,
                        Words.count(noted.path("untimed").asLong(), "row")));
    }

    private static String note(ResolvedModel resolved, Input input) {
        return "cache/" + resolved.name() + ".by." + input.table();
    }

    /** Computes the digests with one grouped scan of the input. They are cached for as long as the input stays the same. */
    private JsonNode groups(ResolvedModel resolved, Input input, String column, boolean alsoOfAll) {
        TableSnapshot table = workspace.catalog().snapshot(input.table());
        InputTimeline stored = new InputTimeline(
                alsoOfAll ? input.using(UsedColumns.EVERYTHING) : input, table.state(), Map.of(), workspace.zone());
        if (stored.delivered().isEmpty()) {
            return Json.object();
        }
        String note = note(resolved, input);
        String content = Digest.of(
                resolved.recipe().hash(),
                table.state().generation(),
                stored.read(Window.LATEST).content(),
                String.valueOf(alsoOfAll),
                input.eventKey().toString());
        JsonNode noted = notes.read(note);
        if (!noted.path("of").asText().equals(content)) {
            ObjectNode groups = Json.object();
            long untimed = 0;
            try (EngineSession session = workspace.session(resolved.model().dialect(), workspace.zone())) {
                Relation rows = InputRows.in(
                                Window.LATEST,
                                input,
                                session.scan(
                                        workspace.catalog().scan(table, table.files(stored.slices(Window.LATEST)))))
                        .only(resolved::sees);
                Schema used = rows.schema().filter(input.used()::byQuery);
                for (Row row : session.query(InputRows.digests(
                        rows,
                        column,
                        resolved.model().grain(),
                        alsoOfAll ? List.of(used, rows.schema()) : List.of(used)))) {
                    if (row.isNull(0)) {
                        untimed = row.number(1);
                    } else {
                        groups.putArray(sliceOf(
                                                (Instant) requireNonNull(
                                                        row.values().get(0)),
                                                resolved)
                                        .toString())
                                .add(row.text(2))
                                .add(row.text(alsoOfAll ? 3 : 2));
                    }
                }
            } catch (Failure e) {
                throw new Failure("Cannot read %s by %s. %s".formatted(input.table(), column, e.getMessage()), e);
            }
            noted = Json.object()
                    .put("of", content)
                    .put("untimed", untimed)
                    .put("warned", untimed > 0 && noted.path("warned").asBoolean())
                    .set("groups", groups);
            notes.write(note, noted);
        }
        return noted;
    }

    private Slice sliceOf(Instant start, ResolvedModel resolved) {
        Slice slice = resolved.model().grain().at(start, workspace.zone());
        if (!slice.hasOrdinaryYear()) {
            throw new Failure(
                    "It has a time in the year %s, and a slice's year lies between 1 and 9999. Correct it or filter it out; milliseconds that are taken for seconds give such years."
                            .formatted(slice.first().getYear()));
        }
        return slice;
    }
}
