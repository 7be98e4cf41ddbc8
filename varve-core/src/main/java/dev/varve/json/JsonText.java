package dev.varve.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells the API's records and a query's values as JSON. A component {@code newestDelivery} becomes {@code newest_delivery}. */
public final class JsonText {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();

    private JsonText() {}

    public static void write(@Nullable Object value, Writer target) {
        try (JsonGenerator json = FACTORY.createGenerator(target)) {
            write(value, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String of(@Nullable Object value) {
        StringWriter text = new StringWriter();
        write(value, text);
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
            return of(value);
        }
        if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        return value instanceof byte[] bytes
                ? Base64.getEncoder().encodeToString(bytes)
                : value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            json.writeObject(value);
        } else if (value instanceof QueryResult rows) {
            List<String> names = rows.columns().stream().map(ColumnInfo::name).toList();
            json.writeStartArray();
            for (List<@Nullable Object> row : rows) {
                write(object(names, row), json);
            }
            json.writeEndArray();
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(item, json);
            }
            json.writeEndArray();
        } else if (value instanceof Map || value instanceof Record) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : (value instanceof Map<?, ?> map ? map : fields((Record) value)).entrySet()) {
                json.writeFieldName(text(requireNonNull(entry.getKey())));
                write(entry.getValue(), json);
            }
            json.writeEndObject();
        } else {
            json.writeString(text(value));
        }
    }

    /** A count that is not known is left out. */
    private static Map<String, @Nullable Object> fields(Record value) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : value.getClass().getRecordComponents()) {
            try {
                Object field = component.getAccessor().invoke(value);
                if (field != null || component.getType() != Long.class) {
                    fields.put(component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT), field);
                }
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(component.toString(), e);
            }
        }
        return fields;
    }
}
