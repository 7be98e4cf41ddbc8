package dev.varve.json;

import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import dev.varve.Status;
import dev.varve.shared.text.ValueText;
import java.io.StringWriter;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Spells the API's records and a query's values as JSON. A component {@code newestDelivery} becomes {@code newest_delivery}. */
public final class JsonText {
    private static final List<String> OF_A_STATUS = List.of(
            "table",
            "kind",
            "slices",
            "rows",
            "newestDelivery",
            "stale",
            "failed",
            "blocked",
            "pinned",
            "frozen",
            "overdue",
            "version",
            "reasons",
            "fallenBack",
            "rejected",
            "keptStored",
            "closed",
            "pending",
            "missing");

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
        if (value instanceof Status.Table) {
            return fields(value, OF_A_STATUS);
        }
        return value instanceof Record
                ? fields(
                        value,
                        Stream.of(value.getClass().getRecordComponents())
                                .map(RecordComponent::getName)
                                .toList())
                : value;
    }

    /** A count that is not known is left out. */
    private static Map<String, @Nullable Object> fields(Object value, List<String> names) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (String name : names) {
            try {
                Method accessor = value.getClass().getMethod(name);
                Object field = accessor.invoke(value);
                if (field != null || accessor.getReturnType() != Long.class) {
                    fields.put(name.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT), field);
                }
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(name, e);
            }
        }
        return fields;
    }
}
