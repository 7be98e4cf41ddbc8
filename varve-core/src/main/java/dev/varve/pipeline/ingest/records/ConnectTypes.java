package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.project.IntakeSettings;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns values as Kafka Connect writes them into what they stand for: day counts into dates, base64 into decimals. It goes by the record's schema,
 * and where there is none, by the column's type.
 */
final class ConnectTypes {
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
    private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/]+={0,2}");

    private static final int USUAL_SCALE = 9;

    private final Formats.Request request;
    private final Map<String, Target> targets = new HashMap<>();
    private final Map<String, Boolean> lastInBase64 = new HashMap<>();

    /** The column, or the part of it, that a value is for. */
    private record Target(String column, ColumnType type, boolean hasFormat) {
        Target with(ColumnType part) {
            return new Target(column, part, false);
        }

        Target items() {
            return with(
                    type instanceof ColumnType.Array array
                            ? array.element()
                            : type instanceof ColumnType.MapOf map ? map.value() : Scalar.UNKNOWN);
        }

        Target field(String name) {
            return with(
                    type instanceof ColumnType.Struct struct
                            ? struct.fields().type(ColumnNames.normalize(name)).orElse(Scalar.UNKNOWN)
                            : Scalar.UNKNOWN);
        }
    }

    ConnectTypes(Formats.Request request) {
        this.request = request;
    }

    /** Returns the name of the column that a field fills. */
    String columnOf(String field) {
        return target(field).column;
    }

    private Target target(String field) {
        return targets.computeIfAbsent(field, any -> {
            IntakeSettings intake = request.source().intake();
            String column = intake.columnFor(field);
            return new Target(
                    column,
                    request.known().typeOf(field),
                    intake.columns().stream()
                            .anyMatch(declared -> declared.name().equals(column)
                                    && declared.format().isPresent()));
        });
    }

    /** @param ofDatabase whether the row is Debezium's */
    Cell.Fields row(Datum row, boolean ofDatabase) {
        try {
            return struct(row, this::target, ofDatabase);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new BadRecord("a value does not fit the record's own schema: " + e.getMessage() + ".");
        }
    }

    private Cell.Fields struct(Datum struct, Function<String, Target> targets, boolean ofDatabase) {
        List<Datum> fields = struct.fields();
        List<@Nullable Cell> values = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            values.add(decode(fields.get(i), targets.apply(struct.names().get(i)), ofDatabase));
        }
        return new Cell.Fields(struct.names(), values);
    }

    private @Nullable Cell decode(Datum datum, Target target, boolean ofDatabase) {
        Cell value = datum.value();
        if (value == null) {
            return null;
        }
        String name = datum.attribute("name");
        Cell time = name.isEmpty() ? null : times(target).decode(datum, ofDatabase);
        if (time != null) {
            return time;
        }
        if (name.equals("org.apache.kafka.connect.data.Decimal")) {
            return decimal(value, Datum.get(datum.schema(), "parameters"));
        }
        if (name.equals("io.debezium.data.VariableScaleDecimal")
                || (datum.names().equals(List.of("scale", "value"))
                        && (target.type instanceof ColumnType.Decimal || target.type == Scalar.DOUBLE))) {
            return new Cell.Numeric(unscaled(
                            datum.field("value").text(),
                            Short.parseShort(datum.field("scale").text()))
                    .toPlainString());
        }
        if (name.equals("varve.Decimal")) {
            return exact(new BigDecimal(datum.text()));
        }
        if (datum.attribute("union").equals("true")) {
            return union(datum, target, ofDatabase);
        }
        String type = datum.attribute("type");
        if (type.equals("map")) {
            return map(datum, target, ofDatabase);
        }
        if (value instanceof Cell.Fields) {
            return struct(datum, target::field, ofDatabase);
        }
        if (value instanceof Cell.Items items) {
            return new Cell.Items(each(items.values(), Datum.get(datum.schema(), "items"), target.items(), ofDatabase));
        }
        return switch (type) {
            case "bytes" ->
                new Cell.Typed(
                        Scalar.BINARY,
                        HexFormat.of().formatHex(Base64.getDecoder().decode(datum.text())));
            case "float", "double", "float32", "float64" ->
                new Cell.Typed(Scalar.DOUBLE, Double.toString(Double.parseDouble(datum.text())));
            case "string" -> new Cell.Text(datum.text(), Cell.Origin.TYPED);
            default -> ofDatabase ? bare(value, target) : value;
        };
    }

    /** A column that had one type before its union got a second goes on taking the value itself. */
    private @Nullable Cell union(Datum union, Target target, boolean ofDatabase) {
        String name = union.names().get(0);
        Datum branch = union.field(name);
        Predicate<String> isKnown = field -> target.field(field).type != Scalar.UNKNOWN;
        if (target.type != Scalar.UNKNOWN && !(target.type instanceof ColumnType.Struct)) {
            return decode(branch, target, ofDatabase);
        }
        String field =
                !isKnown.test(name) && isKnown.test(branch.attribute("short")) ? branch.attribute("short") : name;
        return new Cell.Fields(
                List.of(field), Collections.singletonList(decode(branch, target.field(field), ofDatabase)));
    }

    /** It gets room for most numbers, so that its column seldom has to widen. */
    private static Cell exact(BigDecimal number) {
        int scale = Math.max(USUAL_SCALE, number.scale());
        return (long) number.precision() - number.scale() + scale > ColumnType.Decimal.MAX_PRECISION
                        || scale > ColumnType.Decimal.MAX_PRECISION
                ? new Cell.Numeric(number.toString())
                : new Cell.Typed(
                        new ColumnType.Decimal(ColumnType.Decimal.MAX_PRECISION, scale), number.toPlainString());
    }

    private ConnectTimes times(Target target) {
        return new ConnectTimes(request.notes(), target.column, target.type);
    }

    private List<@Nullable Cell> each(
            List<@Nullable Cell> values, @Nullable Cell schema, Target target, boolean ofDatabase) {
        List<@Nullable Cell> decoded = new ArrayList<>();
        values.forEach(value -> decoded.add(decode(new Datum(value, schema), target, ofDatabase)));
        return decoded;
    }

    /** A map whose keys are text is an object, and any other is a list of pairs. */
    private Cell map(Datum map, Target target, boolean ofDatabase) {
        List<@Nullable Cell> keys = new ArrayList<>();
        List<@Nullable Cell> values = new ArrayList<>();
        if (map.value() instanceof Cell.Fields object) {
            if (target.type instanceof ColumnType.Struct) {
                return object;
            }
            object.names().forEach(name -> keys.add(new Cell.Text(name, Cell.Origin.TYPED)));
            values.addAll(object.values());
        } else if (map.value() instanceof Cell.Items pairs) {
            if (target.type instanceof ColumnType.Array) {
                return pairs;
            }
            for (Cell each : pairs.values()) {
                if (!(each instanceof Cell.Items pair) || pair.values().size() != 2) {
                    throw new IllegalArgumentException(Cell.json(each) + " is no entry of a map");
                }
                keys.add(pair.values().get(0));
                values.add(pair.values().get(1));
            }
        } else {
            throw new IllegalArgumentException(Cell.json(map.value()) + " is no map");
        }
        return new Cell.Entries(
                each(keys, Datum.get(map.schema(), "keys"), target.with(Scalar.UNKNOWN), ofDatabase),
                each(values, Datum.get(map.schema(), "values"), target.items(), ofDatabase));
    }

    private Cell bare(Cell value, Target target) {
        if (target.type.isTime()) {
            return times(target).decodeBare(value, target.hasFormat);
        }
        if (!(target.type instanceof ColumnType.Decimal decimal) || !(value instanceof Cell.Text given)) {
            return value;
        }
        String text = given.text();
        boolean couldBeBase64 = text.length() % 4 == 0 && BASE64.matcher(text).matches();
        boolean inBase64 =
                target.hasFormat || (couldBeBase64 && !NUMBER.matcher(text).matches() && !text.equals("Infinity"));
        if (request.source().intake().nulls().contains(text) || !couldBeBase64) {
            return value;
        }
        if (Objects.equals(lastInBase64.put(target.column, inBase64), !inBase64)) {
            request.notes()
                    .warn(
                            "base64 " + target.column,
                            "has decimals in base64 in %s, and some that read as numbers and are taken as such. If all are base64, give the column format: base64."
                                    .formatted(target.column));
        }
        return inBase64 ? new Cell.Numeric(unscaled(text, decimal.scale()).toPlainString()) : value;
    }

    private static Cell decimal(Cell value, @Nullable Cell parameters) {
        int given = Short.parseShort(Cell.textOf(Datum.get(parameters, "scale")));
        BigDecimal number = value instanceof Cell.Numeric numeric
                ? new BigDecimal(numeric.text())
                : unscaled(Cell.textOf(value), given);
        String stated = Cell.textOf(Datum.get(parameters, "connect.decimal.precision"));
        int precision = Math.min(
                stated.isEmpty() ? Integer.MAX_VALUE : Integer.parseInt(stated), ColumnType.Decimal.MAX_PRECISION);
        int scale = Math.max(0, given);
        return scale <= precision && precision > 0
                ? new Cell.Typed(new ColumnType.Decimal(precision, scale), number.toString())
                : new Cell.Numeric(number.toString());
    }

    private static BigDecimal unscaled(String base64, int scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale);
    }
}
