package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What a source says outright about how its files spell their fields. The rest is found from each file.
 *
 * @param quote one character, or empty for files in which nothing is quoted
 * @param comment the character that begins a line to skip
 */
public record FileDialect(
        Optional<Charset> encoding,
        Optional<String> delimiter,
        Optional<String> quote,
        Optional<String> escape,
        Optional<String> comment,
        boolean trim,
        Optional<String> decimal,
        Optional<Locale> locale) {
    static final List<String> KEYS =
            List.of("encoding", "delimiter", "quote", "escape", "comment", "trim", "decimal", "locale");

    static FileDialect read(YamlValue source) {
        FileDialect dialect = new FileDialect(
                source.get("encoding").optional(FileDialect::charset),
                source.get("delimiter")
                        .optional(text -> text.equals("tab") || text.equals("\\t") ? "\t" : character(text)),
                source.get("quote").optional(text -> text.isEmpty() || text.equals("none") ? "" : character(text)),
                source.get("escape").optional(text -> text.equals("\\\\") ? "\\" : character(text)),
                source.get("comment").optional(FileDialect::character),
                source.get("trim").flag().orElse(false),
                source.get("decimal").optional(FileDialect::mark),
                source.get("locale").optional(FileDialect::locale));
        Optional<String> quote = dialect.quote.or(() -> Optional.of("\""));
        if (dialect.delimiter.equals(quote)) {
            source.get("delimiter").refuse("must differ from quote.");
        }
        if (dialect.escape.equals(dialect.delimiter)) {
            source.get("escape").refuse("must differ from delimiter.");
        }
        if (dialect.comment.equals(dialect.delimiter) || dialect.comment.equals(quote)) {
            source.get("comment").refuse("must differ from delimiter and quote.");
        }
        return dialect;
    }

    private static Charset charset(String name) {
        try {
            Charset charset = Charset.forName(name.replaceFirst("(?i)^utf-?8-sig$", "UTF-8")
                    .replaceFirst("(?i)^latin-1$", "latin1")
                    .replaceFirst("(?i)^cp932$", "windows-31j"));
            return inPractice(charset);
        } catch (IllegalArgumentException e) {
            throw new UserError(
                    Words.quote(name) + " is not an encoding, such as UTF-8 or windows-1252."
                            + Words.suggest(name, Charset.availableCharsets().keySet()),
                    e);
        }
    }

    /** What people call Shift_JIS is nearly always Microsoft's superset of it. */
    public static Charset inPractice(Charset charset) {
        return charset.name().equals("Shift_JIS") ? Charset.forName("windows-31j") : charset;
    }

    private static Locale locale(String tag) {
        Locale locale = Locale.forLanguageTag(tag.replace('_', '-'));
        if (!List.of(Locale.getISOLanguages()).contains(locale.getLanguage())) {
            throw new UserError(Words.quote(tag) + " is not a language. Write one such as de, fr or pt-BR.");
        }
        return locale;
    }

    private static String character(String text) {
        if (text.length() != 1 || text.equals("\n") || text.equals("\r")) {
            throw new UserError(Words.quote(text) + " is not a single character.");
        }
        return text;
    }

    private static String mark(String text) {
        return switch (text) {
            case ",", "comma" -> ",";
            case ".", "point" -> ".";
            default -> throw new UserError("write the mark before a fraction, as \",\" or \".\".");
        };
    }

    Map<String, String> hashedSettings() {
        return Map.of(
                "encoding",
                encoding.map(Charset::name).orElse(""),
                "delimiter",
                delimiter.orElse(""),
                "quote",
                quote.map(Sql::text).orElse(""),
                "decimal",
                decimal.orElse(""),
                "escape",
                escape.orElse(""),
                "comment",
                comment.orElse(""),
                "trim",
                trim ? "true" : "",
                "locale",
                locale.map(Locale::toLanguageTag).orElse(""));
    }
}
