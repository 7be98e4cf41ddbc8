package dev.varve.json;

import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import dev.varve.text.ValueText;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Spells the API's records and a query's values as JSON. A component {@code newestDelivery} becomes {@code newest_delivery}. */
public final class JsonText {
    private JsonText() {}

    public static void write(@Nullable Object value, Writer target) {
        ValueText.writeJson(value, JsonText::plain, target);
    }

    public static String of(@Nullable Object value) {
        StringWriter text = new StringWriter();
        write(value, text);
        return text.toString();
    }

    private static Object plain(Object value) {
        if (value instanceof QueryResult rows) {
            List<String> names = rows.columns().stream().map(ColumnInfo::name).toList();
            Iterable<Object> objects = () -> StreamSupport.stream(rows.spliterator(), false)
                    .<Object>map(row -> ValueText.object(names, row))
                    .iterator();
            return objects;
        }
        return value instanceof Record record ? fields(record) : value;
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
