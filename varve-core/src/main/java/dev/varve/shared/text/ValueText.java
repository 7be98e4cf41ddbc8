package dev.varve.shared.text;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells a query's values as JSON, as CSV and as plain text, so that every way out of the lake gives the same. */
public final class ValueText {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("^$|[\",\\r\\n]|^ | $");
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();

    private ValueText() {}

    /** @param adapt turns what is neither a value, an {@code Iterable} nor a {@code Map} into one of these */
    public static void writeJson(@Nullable Object value, UnaryOperator<Object> adapt, Writer target) {
        try (JsonGenerator json = FACTORY.createGenerator(target)) {
            write(value, adapt, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String json(@Nullable Object value) {
        StringWriter text = new StringWriter();
        writeJson(value, UnaryOperator.identity(), text);
        return text.toString();
    }

    /** A row, by the names of its columns. */
    public static Map<String, @Nullable Object> object(List<String> names, List<@Nullable Object> row) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        IntStream.range(0, names.size()).forEach(i -> object.put(names.get(i), row.get(i)));
        return object;
    }

    /** A single value as it is, and anything else as JSON. */
    public static String text(Object value) {
        if (value instanceof Iterable
                || value instanceof Map
                || (value instanceof Double number && Double.isFinite(number))) {
            return json(value);
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        return value instanceof byte[] bytes
                ? Base64.getEncoder().encodeToString(bytes)
                : value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    /** Returns a line of CSV, without its end. An empty text is quoted, so that it differs from null. */
    public static String csv(List<?> values) {
        return values.stream()
                .map(value -> {
                    String text = value == null ? "" : text(value);
                    return value != null && NEEDS_QUOTES.matcher(text).find()
                            ? '"' + text.replace("\"", "\"\"") + '"'
                            : text;
                })
                .collect(joining(","));
    }

    private static void write(@Nullable Object given, UnaryOperator<Object> adapt, JsonGenerator json)
            throws IOException {
        Object value = given == null ? null : adapt.apply(given);
        if (value == null || value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else if (value instanceof Iterable<?> items && !(value instanceof Path)) {
            json.writeStartArray();
            for (Object item : items) {
                write(item, adapt, json);
            }
            json.writeEndArray();
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(text(requireNonNull(entry.getKey())));
                write(entry.getValue(), adapt, json);
            }
            json.writeEndObject();
        } else {
            json.writeString(value instanceof Path ? value.toString() : text(value));
        }
    }
}
