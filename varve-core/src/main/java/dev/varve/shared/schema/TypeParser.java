package dev.varve.shared.schema;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a type as {@link ColumnType} spells it, and the usual SQL names for the same types. */
final class TypeParser {
    private static final Pattern WORD = Pattern.compile("\\s*([\\p{L}\\p{M}\\p{N}_]+)");
    private static final Map<String, Scalar> SYNONYMS = Map.of(
            "text",
            Scalar.STRING,
            "varchar",
            Scalar.STRING,
            "bool",
            Scalar.BOOLEAN,
            "int",
            Scalar.INTEGER,
            "bigint",
            Scalar.LONG);

    private final String text;
    private int at;

    TypeParser(String text) {
        this.text = text.toLowerCase(Locale.ROOT);
    }

    ColumnType parse() {
        ColumnType type = type();
        if (!text.substring(at).isBlank()) {
            throw wrong("");
        }
        return type;
    }

    private ColumnType type() {
        String name = word();
        return switch (name) {
            case "decimal" -> closed(new ColumnType.Decimal(numberAfter('('), numberAfter(',')), ')');
            case "array" -> closed(new ColumnType.Array(typeAfter('<')), '>');
            case "map" -> closed(new ColumnType.MapOf(typeAfter('<'), typeAfter(',')), '>');
            case "struct" -> closed(struct(), '>');
            default ->
                Arrays.stream(Scalar.values())
                        .filter(scalar -> scalar.toString().equals(name))
                        .findFirst()
                        .or(() -> Optional.ofNullable(SYNONYMS.get(name)))
                        .orElseThrow(() -> wrong(Words.suggest(
                                name, List.of("string", "boolean", "long", "double", "date", "timestamp", "binary"))));
        };
    }

    private ColumnType struct() {
        expect('<');
        List<Column> fields = new ArrayList<>();
        do {
            fields.add(new Column(word(), typeAfter(':')));
        } while (take(','));
        return new ColumnType.Struct(new Schema(fields));
    }

    private ColumnType typeAfter(char mark) {
        expect(mark);
        return type();
    }

    private int numberAfter(char mark) {
        expect(mark);
        String digits = word();
        if (!digits.matches("\\d{1,3}")) {
            throw wrong("");
        }
        return Integer.parseInt(digits);
    }

    private ColumnType closed(ColumnType type, char mark) {
        expect(mark);
        return type;
    }

    private String word() {
        Matcher word = WORD.matcher(text).region(at, text.length());
        if (!word.lookingAt()) {
            throw wrong("");
        }
        at = word.end();
        return word.group(1);
    }

    private void expect(char mark) {
        if (!take(mark)) {
            throw wrong("");
        }
    }

    private boolean take(char mark) {
        while (at < text.length() && text.charAt(at) == ' ') {
            at++;
        }
        boolean there = at < text.length() && text.charAt(at) == mark;
        at += there ? 1 : 0;
        return there;
    }

    private UserError wrong(String hint) {
        return new UserError(Words.quote(text)
                + " is not a type. Use string, boolean, long, double, \"decimal(p,s)\" (in quotes), date, timestamp, timestamp_ntz, binary, array<…>, map<…,…> or struct<name:…>."
                + hint);
    }
}
