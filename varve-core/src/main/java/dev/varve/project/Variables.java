package dev.varve.project;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Reads {@code vars}. Each becomes a literal, so that no value can be taken for SQL. */
final class Variables {
    /** The parameters that Varve itself gives a value. */
    static final List<String> BUILT_IN = List.of("slice", "start", "end", "watermark", Globals.TODAY);

    private Variables() {}

    /** Returns the literals, by name in lower case. */
    static Map<String, String> read(YamlValue vars) {
        Map<String, String> literals = new TreeMap<>();
        for (YamlValue entry : vars.entries()) {
            String name = entry.name().toLowerCase(Locale.ROOT);
            if (!name.matches("[a-z_][a-z0-9_]*")) {
                throw entry.error(Words.quote(entry.name())
                        + " cannot name a variable. Use letters, digits and _, and write $ only in the query.");
            }
            if (BUILT_IN.contains(name)) {
                throw entry.error("Varve gives $" + name + " its value. Choose another name.");
            }
            if (literals.put(name, entry.isList() ? list(entry) : literal(entry)) != null) {
                throw entry.error(name + " is given twice, since case does not count. Remove one.");
            }
        }
        return literals;
    }

    static boolean isList(String literal) {
        return literal.startsWith("list_value(");
    }

    private static String list(YamlValue value) {
        if (value.items().stream()
                        .map(item -> item.toJson().getNodeType())
                        .distinct()
                        .count()
                > 1) {
            throw value.error(value.name() + " mixes texts with other values. Put quotes around all that are text.");
        }
        return value.items().stream().map(Variables::literal).collect(joining(", ", "list_value(", ")"));
    }

    private static String literal(YamlValue value) {
        String text = value.text();
        JsonNode typed = value.toJson();
        if (typed.isNull()) {
            return "(NULL)";
        }
        if (typed.isBoolean()) {
            return Sql.literal(typed.asText(), Scalar.BOOLEAN);
        }
        if (typed.isNumber()) {
            return Sql.literal(text, text.matches(".*[eE].*") ? Scalar.DOUBLE : exactType(typed.decimalValue(), value));
        }
        if (value.isPlain() && text.matches("\\d{4}-\\d\\d-\\d\\d")) {
            return Sql.literal(value.as(Slice::parse));
        }
        // Without a cast, an engine compares it with a date or a number as it does any string literal.
        return "(" + Sql.text(text) + ")";
    }

    /** Returns the type that SQL gives the same digits. */
    private static ColumnType exactType(BigDecimal number, YamlValue value) {
        int bits = number.unscaledValue().bitLength();
        if (number.scale() == 0 && bits < Long.SIZE) {
            return bits < Integer.SIZE ? Scalar.INTEGER : Scalar.LONG;
        }
        return value.as(
                text -> new ColumnType.Decimal(Math.max(number.precision(), number.scale() + 1), number.scale()));
    }
}
