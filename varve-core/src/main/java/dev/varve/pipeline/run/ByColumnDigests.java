package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.GroupDigests;
import dev.varve.lake.catalog.Notes;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.Map;
import java.util.Optional;

/** Keeps the {@link GroupDigests} of each {@code by} read for as long as its input stays the same. They are the only part of planning a model that reads data. */
record ByColumnDigests(GroupDigests digests, Notes notes) {
    Map<Slice, String> of(ResolvedModel resolved, Input input) {
        TableState table = digests.catalog().state(input.table());
        InputTimeline stored = new InputTimeline(input, table, digests.zone());
        if (stored.delivered().isEmpty()) {
            return Map.of();
        }
        String content = Digest.of(
                resolved.recipe().hash(),
                table.generation(),
                stored.read(Window.LATEST).digest(),
                input.eventKey().toString());
        JsonNode noted = notes.read(note(resolved, input));
        if (noted.path("of").asText().equals(content)) {
            return noted.path("groups")
                    .propertyStream()
                    .collect(toMap(
                            group -> Slice.stored(group.getKey()),
                            group -> group.getValue().asText()));
        }
        GroupDigests.Groups groups = digests.of(resolved, input);
        ObjectNode json = Json.object()
                .put("of", content)
                .put("untimed", groups.untimed())
                .put("warned", groups.untimed() > 0 && noted.path("warned").asBoolean());
        groups.bySlice()
                .forEach((slice, digest) -> json.withObjectProperty("groups").put(slice.key(), digest));
        notes.write(note(resolved, input), json);
        return groups.bySlice();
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
}
