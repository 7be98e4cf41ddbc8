package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/** Rows on their way from Java to the engine: a scratch file with one JSON object each, whose single values are all text. */
public final class StagedRows implements Closeable {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final long SMALLEST_BUFFER = 1 << 20;

    private final Path file;
    private final Schema schema;
    private final CountingOutputStream bytes;
    private final JsonGenerator json;
    private long longest;
    private long rows;
    private @Nullable String last;

    public StagedRows(Scratch scratch, Schema schema) throws IOException {
        this.file = scratch.newFile("jsonl");
        this.schema = schema;
        this.bytes = new CountingOutputStream(Files.newOutputStream(file));
        this.json = FACTORY.createGenerator(bytes).setRootValueSeparator(null);
    }

    /** @param values one for each column: null, text, or lists and maps of them */
    public void add(@Nullable Object... values) {
        try {
            append(values);
        } catch (IOException e) {
            throw Failure.cannot("write to " + file.getParent(), e);
        }
    }

    /** Gives each further row this value in one more column, which must be the schema's last. */
    void endWith(int value) {
        last = Integer.toString(value);
    }

    private void append(@Nullable Object[] values) throws IOException {
        long start = bytes.getByteCount() + json.getOutputBuffered();
        json.writeStartObject();
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null) {
                json.writeFieldName(Integer.toString(i));
                write(values[i]);
            }
        }
        if (last != null) {
            json.writeStringField(Integer.toString(values.length), last);
        }
        json.writeEndObject();
        json.writeRaw('\n');
        longest = Math.max(longest, bytes.getByteCount() + json.getOutputBuffered() - start);
        rows++;
    }

    private void write(@Nullable Object value) throws IOException {
        if (value instanceof List<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(item);
            }
            json.writeEndArray();
        } else if (value instanceof Map<?, ?> entries) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                json.writeFieldName(String.valueOf(entry.getKey()));
                write(entry.getValue());
            }
            json.writeEndObject();
        } else {
            json.writeString(value == null ? null : value.toString());
        }
    }

    boolean isEmpty() {
        return rows == 0;
    }

    /** The rows so far, in their types. */
    Relation rows() throws IOException {
        return rows(schema);
    }

    /** @param types the same columns, in types that were settled only once all values were seen */
    public Relation rows(Schema types) throws IOException {
        json.flush();
        if (isEmpty()) {
            return new Relation(Sql.noRows(types), types);
        }
        List<Column> columns = types.columns();
        String typed = IntStream.range(0, columns.size())
                .mapToObj(i -> Sql.cast("\"" + i + "\"", columns.get(i).type()) + " AS "
                        + Sql.name(columns.get(i).name()))
                .collect(joining(", "));
        String asText = IntStream.range(0, columns.size())
                .mapToObj(i -> "'" + i + "': "
                        + Sql.text(Sql.type(columns.get(i).type().mapLeaves(leaf -> Scalar.STRING))))
                .collect(joining(", "));
        return new Relation(
                "SELECT %s FROM read_json(%s, format = 'newline_delimited', records = true, hive_partitioning = false, maximum_object_size = %s, columns = {%s})"
                        .formatted(typed, Sql.path(file), Math.max(SMALLEST_BUFFER, longest + 1), asText),
                types);
    }

    @Override
    public void close() throws IOException {
        try {
            json.close();
        } finally {
            Scratch.discard(file);
        }
    }
}
