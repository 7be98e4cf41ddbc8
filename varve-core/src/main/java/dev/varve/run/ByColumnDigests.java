package dev.varve.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.catalog.Notes;
import dev.varve.catalog.Workspace;
import dev.varve.engine.EngineSession;
import dev.varve.error.Failure;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.InputTimeline;
import dev.varve.model.ResolvedModel;
import dev.varve.sql.Relation;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.text.Json;
import dev.varve.time.Slice;
import dev.varve.time.Window;
import java.time.Instant;
import java.util.Map;

/** For a {@code by:} read, a digest of the input's rows in each of the model's slices. It is the only part of planning that reads data. */
record ByColumnDigests(Workspace workspace, Notes notes) {
    /** Computes the digests with one grouped scan of the input. They are cached for as long as the input stays the same. */
    Map<Slice, String> of(ResolvedModel resolved, Input input, String column) {
        TableSnapshot table = workspace.catalog().snapshot(input.table());
        InputTimeline stored = new InputTimeline(input, table.state(), Map.of(), workspace.zone());
        if (stored.delivered().isEmpty()) {
            return Map.of();
        }
        String note = "cache/" + resolved.name() + ".by." + input.table();
        String content = Digest.of(
                resolved.recipe().hash(),
                table.state().generation(),
                stored.read(Window.LATEST).content());
        JsonNode noted = notes.read(note);
        if (!noted.path("of").asText().equals(content)) {
            ObjectNode groups = Json.object();
            try (EngineSession session = workspace.session(resolved.model().dialect(), workspace.zone())) {
                Relation rows = InputRows.in(
                                Window.LATEST,
                                input,
                                session.scan(
                                        workspace.catalog().scan(table, table.files(stored.slices(Window.LATEST)))))
                        .only(resolved::sees);
                session.query(InputRows.digests(rows, column, resolved.model().grain()))
                        .forEach(row -> groups.put(
                                sliceOf((Instant) requireNonNull(row.values().get(0)), resolved)
                                        .toString(),
                                row.text(1)));
            } catch (Failure e) {
                throw new Failure("Cannot read %s by %s. %s".formatted(input.table(), column, e.getMessage()), e);
            }
            noted = Json.object().put("of", content).set("groups", groups);
            notes.write(note, noted);
        }
        return Json.texts(noted.path("groups")).entrySet().stream()
                .collect(toMap(group -> Slice.parse(group.getKey()), Map.Entry::getValue));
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
