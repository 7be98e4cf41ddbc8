package dev.varve.pipeline.ingest.format;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the values that the engine reads from a Parquet column into cells. */
final class ParquetCells {
    private static final Pattern INT96_PARTS = Pattern.compile("\\{'date': '?([^',]*)'?, 'time': '(.*)'}");
    private static final Pattern BEFORE_CLOCK = Pattern.compile("(?<=\\d) (?=\\d)");

    /** What a decimal of more than 38 digits becomes if its values fit. If they do not, it gets other digits, or is text. */
    private static final ColumnType USUAL_DECIMAL = new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, 9);

    interface Reader {
        Cell cell(Object value);

        default @Nullable Cell cellOrNull(@Nullable Object value) {
            return value == null ? null : cell(value);
        }

        default List<@Nullable Cell> cells(Collection<?> values) {
            List<@Nullable Cell> cells = new ArrayList<>();
            values.forEach(value -> cells.add(cellOrNull(value)));
            return cells;
        }
    }

    private ParquetCells() {}

    /** Must be called for each of a file's columns in turn, since the doubles among them are counted off in {@code wide}. */
    static Reader reader(ColumnType type, WideDecimals wide) {
        if (type instanceof ColumnType.Array array) {
            Reader items = reader(array.element(), wide);
            return value -> new Cell.Items(items.cells((List<?>) value));
        }
        if (type instanceof ColumnType.MapOf map) {
            Reader keys = reader(map.key(), wide);
            Reader items = reader(map.value(), wide);
            return value -> new Cell.Entries(
                    keys.cells(((Map<?, ?>) value).keySet()), items.cells(((Map<?, ?>) value).values()));
        }
        if (type instanceof ColumnType.Struct struct) {
            List<Reader> fields = struct.fields().columns().stream()
                    .map(field -> reader(field.type(), wide))
                    .toList();
            return value -> {
                List<@Nullable Cell> cells = new ArrayList<>();
                ((Map<?, ?>) value)
                        .values()
                        .forEach(field -> cells.add(fields.get(cells.size()).cellOrNull(field)));
                return new Cell.Fields(struct.fields().names(), cells);
            };
        }
        if (type == Scalar.DOUBLE) {
            return wide.nextDouble()
                    .<Reader>map(exact -> value -> new Cell.Typed(
                            USUAL_DECIMAL,
                            exact.apply((Double) value).stripTrailingZeros().toPlainString()))
                    .orElse(value -> single(value, type));
        }
        return type.isTime() ? value -> new Cell.Typed(type, iso(value.toString())) : value -> single(value, type);
    }

    private static String iso(String time) {
        return BEFORE_CLOCK
                .matcher(INT96_PARTS.matcher(time).replaceFirst("$1 $2Z"))
                .replaceFirst("T");
    }

    private static Cell single(Object value, ColumnType type) {
        if (value instanceof String text) {
            return new Cell.Text(text, Cell.Origin.TYPED);
        }
        if (value instanceof Double number) {
            return new Cell.Typed(Scalar.DOUBLE, Words.shortest(number));
        }
        if (value instanceof byte[] bytes) {
            return new Cell.Typed(type, HexFormat.of().formatHex(bytes));
        }
        return new Cell.Typed(
                value instanceof Long ? Scalar.LONG : type,
                value instanceof BigDecimal number ? number.toPlainString() : value.toString());
    }
}
