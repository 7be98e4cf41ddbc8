package dev.varve.pipeline.ingest.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import dev.varve.lake.storage.Scratch;
import dev.varve.project.TablePosition;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records inside a JSON wrapper, such as an API's answer. A file may hold several wrappers, one for each page. */
record JsonRecords(TextFile text, String path) implements RowFile {
    private static final Pattern USUAL_PATH = Pattern.compile(
            "(?i)(.*\\.)?(data|items|results|records|rows|values?|entries|content|hits|features|elements)");

    static RowFile open(Formats.Request request) throws IOException {
        TextFile text = TextFile.open(request);
        Optional<String> path = request.intake().position().records();
        if (path.isEmpty()) {
            checkForWrapper(text, request);
        }
        return path.filter(given -> !given.equals(TablePosition.TOP))
                .<RowFile>map(given -> new JsonRecords(text, given))
                .orElseGet(() -> new JsonFile(text));
    }

    /** A wrapper that is taken for a record gives one row, where its user expects many. */
    private static void checkForWrapper(TextFile text, Formats.Request request) throws IOException {
        Optional<Cell.Fields> only = onlyObject(text);
        List<Map.Entry<String, Integer>> arrays =
                only.stream().flatMap(JsonRecords::arraysOfObjects).toList();
        Optional<String> path = arrays.stream()
                .max(Comparator.comparing((Map.Entry<String, Integer> array) ->
                                USUAL_PATH.matcher(array.getKey()).matches())
                        .thenComparing(Map.Entry::getValue))
                .map(Map.Entry::getKey);
        if (path.isEmpty()) {
            return;
        }
        List<String> keys =
                only.orElseThrow().names().stream().map(ColumnNames::fold).toList();
        String problem = "is one object, with an array of records in %s. To load those as the rows, set records: %s"
                .formatted(path.get(), Json.quote(path.get()));
        if (request.intake().columns().stream().allMatch(column -> column.was().isEmpty())
                && !request.source().required().stream().map(ColumnNames::fold).allMatch(keys::contains)) {
            throw new IOException("it " + problem);
        }
        // A file of lines may well have just one.
        if (!Set.of("jsonl", "ndjson").contains(Formats.extension(request.name()))) {
            // An order with its lines looks the same, and would lose its own fields.
            if (USUAL_PATH.matcher(path.get()).matches() || (keys.size() == 1 && arrays.size() == 1)) {
                request.notes().suggest("records", Json.quote(path.get()), "The rows lie inside one object.");
            }
            request.notes().warn("records", problem + ". If the object is the row, set records: \".\".");
        }
    }

    private static Optional<Cell.Fields> onlyObject(TextFile text) throws IOException {
        try (JsonParser parser = JsonFile.FACTORY.createParser(text.reader())) {
            return parser.nextToken() == JsonToken.START_OBJECT
                            && JsonFile.value(parser).cell() instanceof Cell.Fields object
                            && parser.nextToken() == null
                    ? Optional.of(object)
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            // Reading its rows says what is wrong.
            return Optional.empty();
        }
    }

    /** The path and the length of each. */
    private static Stream<Map.Entry<String, Integer>> arraysOfObjects(Cell.Fields object) {
        return IntStream.range(0, object.names().size()).boxed().flatMap(i -> {
            String key = object.names().get(i);
            Cell value = object.values().get(i);
            if (value instanceof Cell.Fields inner) {
                return arraysOfObjects(inner).map(found -> Map.entry(key + "." + found.getKey(), found.getValue()));
            }
            return value instanceof Cell.Items array && array.values().stream().anyMatch(Cell.Fields.class::isInstance)
                    ? Stream.of(Map.entry(key, array.values().size()))
                    : Stream.empty();
        });
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        JsonParser parser = JsonFile.FACTORY.createParser(text.reader());
        Walk walk = new Walk(parser, path);
        return JsonFile.numbered(Cursor.of(parser, () -> {
            try {
                return walk.next();
            } catch (JsonProcessingException e) {
                throw JsonFile.explained(e, parser.currentLocation().getLineNr());
            }
        }));
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        return FlatRecords.bulk(this, Cell.Origin.JSON, scratch);
    }

    /** Streams through the wrappers, so that one may be of any size. */
    private static final class Walk {
        private static final int MOST_KEYS = 100;

        private final JsonParser parser;
        private final String path;
        private final Set<String> otherKeys = new LinkedHashSet<>();
        private boolean found;
        private boolean anyWrapper;

        Walk(JsonParser parser, String path) {
            this.parser = parser;
            this.path = path;
        }

        JsonFile.@Nullable Value next() throws IOException {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                String here = pathOf(parser.getParsingContext());
                if (token == JsonToken.END_OBJECT && here.isEmpty()) {
                    requireFound();
                    anyWrapper = true;
                    found = false;
                } else if (token == JsonToken.FIELD_NAME) {
                    enter(here);
                } else if (here.equals(path) && token == JsonToken.START_ARRAY) {
                    found = true;
                } else if (here.equals(path)
                        && token != JsonToken.VALUE_NULL
                        && (token == JsonToken.START_OBJECT || token.isScalarValue())) {
                    found = true;
                    return JsonFile.value(parser);
                }
            }
            found = anyWrapper;
            requireFound();
            return null;
        }

        private void enter(String key) throws IOException {

            if (!(path + ".").startsWith(key + ".")) {
                if (otherKeys.size() < MOST_KEYS) {
                    otherKeys.add(key);
                }
                parser.nextToken();
                parser.skipChildren();
            }
        }

        /** A wrapper without its records, such as an error's answer, must not pass for an empty delivery. */
        private void requireFound() throws IOException {
            if (!found) {
                throw new IOException(
                        "it has no records under %s in the object that ends at line %s.%s Correct records, or deliver the file again"
                                .formatted(
                                        path,
                                        parser.currentLocation().getLineNr(),
                                        otherKeys.isEmpty() ? "" : " It has " + Words.list(otherKeys) + "."));
            }
        }

        /** Arrays add nothing to a path. */
        private static String pathOf(JsonStreamContext context) {
            String above = context.inRoot() ? "" : pathOf(context.getParent());
            return context.inObject() && context.hasCurrentName()
                    ? above + (above.isEmpty() ? "" : ".") + context.getCurrentName()
                    : above;
        }
    }
}
