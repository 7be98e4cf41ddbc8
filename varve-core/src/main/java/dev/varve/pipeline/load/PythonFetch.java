package dev.varve.pipeline.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.python.Python;
import dev.varve.lake.storage.Scratch;
import dev.varve.project.Feed;
import dev.varve.project.PythonCode;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.spi.FeedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Runs the {@code fetch} of a Python source. All that it yields is one batch, whose position is its state. */
final class PythonFetch implements FeedReader {
    private final Request request;
    private final Python python;
    private final TableName source;
    private final LocalDate today;
    private final BooleanSupplier aborted;
    private boolean done;

    PythonFetch(Request request, Python python, TableName source, LocalDate today, BooleanSupplier aborted) {
        this.request = request;
        this.python = python;
        this.source = source;
        this.today = today;
        this.aborted = aborted;
    }

    @Override
    public Optional<Batch> next(EngineSession session, Scratch scratch) throws IOException {
        if (done) {
            return Optional.empty();
        }
        done = true;
        PythonCode code = request.feed().code(request.root());
        ObjectNode asked = Json.object()
                .put("folder", scratch.path().toAbsolutePath().toString())
                .put("today", today.toString())
                // As text, a number of any size comes back as it was.
                .put("state", request.position().path("state").asText("{}"));
        JsonNode answer;
        try (Python.Call call = python.open(Digest.randomId(), request.zone())) {
            answer = call.ask("fetch", code, asked, source.toString(), aborted);
        }
        String state = answer.path("state").asText();
        python.secrets().foundIn(state).ifPresent(name -> {
            throw new Failure(
                    "context.state holds the value of %s, and is stored in the lake for all to read. Keep only the position there."
                            .formatted(name));
        });
        if (!state.equals("{}") && !request.feed().settings().containsKey(Feed.DELIVERY)) {
            throw new Failure(
                    code.file()
                            + " keeps a state, so it may yield only what is new, which would replace all earlier rows. Give the source delivery: events or delta, or full if it yields everything.");
        }
        List<Path> written = Json.list(answer.path("files"), file -> Path.of(file.asText()));
        SortedMap<String, Path> files = new TreeMap<>();
        List<String> contents = new ArrayList<>();
        for (Path file : written) {
            files.put(code.file() + (written.size() == 1 ? "" : "#%06d".formatted(files.size() + 1)), file);
            if (request.feed().isWhole()) {
                try (InputStream content = Files.newInputStream(file)) {
                    contents.add(Digest.of(content));
                }
            }
        }
        ObjectNode position = Json.object().put("state", state);
        return Optional.of(new Batch(
                files,
                contents.isEmpty() ? position : position.put("content", Digest.of(contents.toArray(String[]::new)))));
    }

    @Override
    public void close() {}
}
