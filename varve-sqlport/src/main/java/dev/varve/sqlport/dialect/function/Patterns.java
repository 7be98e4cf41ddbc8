package dev.varve.sqlport.dialect.function;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** {@code LIKE}, {@code SIMILAR TO} and regular expressions. */
final class Patterns {
    /** The parts of a regular expression that mean the same to both. A backslash before any other letter, and a look-ahead, do not. */
    private static final Pattern PART = Pattern.compile(
            "(?s)\\G(?:\\[\\^?]?(?:\\[:[a-z]+:]|\\\\[\\p{Punct}dswnt]|[^\\[\\]\\\\])*+]|\\\\[\\p{Punct} dDsSwWnrt]|\\(\\?:|\\((?![?*])|\\{\\d{1,2}(?:,\\d{0,2})?}|[^\\[\\\\({])");

    /** PostgreSQL's letters are those of any script. */
    private static final Map<String, String> CLASSES = Map.of(
            "[:alpha:]",
            "\\pL",
            "[:alnum:]",
            "\\pL0-9",
            "[:upper:]",
            "\\p{Lu}",
            "[:lower:]",
            "\\p{Ll}",
            "[:digit:]",
            "0-9",
            "[:space:]",
            "[:space:]",
            "\\w",
            "\\pL0-9_");

    private static final Pattern CLASS = Pattern.compile("\\[:[a-z]+:]|\\\\.");

    private Patterns() {}

    /** @param arguments the text, the pattern, and its escape if that is not a backslash */
    static Expression like(String operator, List<Expression> arguments) {
        List<Expression> texts = arguments.stream()
                .map(argument -> Casts.implicit(argument, PgType.TEXT))
                .toList();
        Expression pattern = texts.get(1);
        boolean isPlain = texts.size() == 2
                && pattern.constant().isPresent()
                && !pattern.sql().contains("\\");
        return Expression.of(
                PgType.BOOL,
                "#1 " + operator + " #2" + (isPlain ? "" : " ESCAPE #3"),
                texts.get(0),
                pattern,
                texts.size() > 2 ? texts.get(2) : Expression.text("\\"));
    }

    static Expression similar(List<Expression> arguments) {
        Optional<String> escape = arguments.size() > 2 ? constant(arguments.get(2)) : Optional.of("\\");
        Optional<String> regex =
                constant(arguments.get(1)).flatMap(pattern -> escape.map(mark -> asRegex(pattern, mark)));
        return matching("regexp_full_match", arguments.get(0), regex, "");
    }

    private static String asRegex(String pattern, String escape) {
        if (escape.length() > 1) {
            throw Refusals.unsupported("an escape of several characters");
        }
        return Pattern.compile("(?s)" + (escape.isEmpty() ? "(?!)" : Pattern.quote(escape)) + "(.?)|\\[[^\\]\\\\]*]|.")
                .matcher(pattern)
                .replaceAll(part -> {
                    if (part.group(1) != null && !part.group(1).matches("[\\p{Punct}&&[^\"]]")) {
                        throw Refusals.unsupported("SIMILAR TO with an escape before anything but a mark");
                    }
                    return Matcher.quoteReplacement(
                            part.group(1) != null
                                    ? "\\" + part.group(1)
                                    : switch (part.group()) {
                                        case "%" -> ".*";
                                        case "_" -> ".";
                                        case ".", "^", "$", "\\" -> "\\" + part.group();
                                        default -> part.group();
                                    });
                });
    }

    /** @param arguments the text, the pattern, and {@code i} if case does not count */
    static Expression matches(List<Expression> arguments) {
        return matching(
                "regexp_matches", arguments.get(0), constant(arguments.get(1)), arguments.size() > 2 ? "i" : "");
    }

    private static Expression matching(String function, Expression text, Optional<String> regex, String flags) {
        Expression given = Casts.implicit(text, PgType.TEXT);
        return regex.map(found -> Expression.of(PgType.BOOL, function + "(#1, #2)", given, translated(found, flags)))
                .orElseGet(() -> Expression.nullOf(PgType.BOOL));
    }

    /** Returns the first group of the first match, or else all of it. */
    static Expression substring(Expression text, Expression pattern) {
        return constant(pattern)
                .map(regex -> Expression.of(
                        PgType.TEXT,
                        "CASE WHEN regexp_matches(#1, #2) THEN regexp_extract(#1, #2, %s) END"
                                .formatted(parts(regex).contains("(") ? 1 : 0),
                        Casts.implicit(text, PgType.TEXT),
                        unambiguous(regex, "")))
                .orElseGet(() -> Expression.nullOf(PgType.TEXT));
    }

    static Expression replace(List<Expression> arguments) {
        Expression text = Casts.implicit(arguments.get(0), PgType.TEXT);
        List<String> given = arguments.stream()
                .skip(1)
                .flatMap(argument -> constant(argument).stream())
                .toList();
        if (given.size() < arguments.size() - 1) {
            return Expression.nullOf(PgType.TEXT);
        }
        String flags = given.size() > 2 ? given.get(2) : "";
        long groups = parts(given.get(0)).stream().filter("("::equals).count();
        if (!flags.matches("[gi]*")
                || !given.get(1)
                        .matches("(?s)([^\\\\]|\\\\[\\\\&%s])*+"
                                .formatted(groups == 0 ? "" : "1-" + Math.min(9, groups)))) {
            throw Refusals.unsupported("regexp_replace with these flags or escapes");
        }
        Expression regex = unambiguous(given.get(0), flags.replace("g", ""));
        // The two go on differently after a match of nothing.
        return Expression.of(
                PgType.TEXT,
                "regexp_replace(#1, #2, #3%s)".formatted(flags.contains("g") ? ", 'g'" : ""),
                text,
                flags.contains("g")
                        ? regex.unless(
                                "regexp_matches('', #1)",
                                "A pattern that matches nothing cannot be replaced throughout.")
                        : regex,
                Expression.text(
                        given.get(1).replaceAll("\\\\(?:&|(\\\\))", "\\\\0$1").replace("\\0\\", "\\\\")));
    }

    /** PostgreSQL takes the longest match, and DuckDB the first that fits. They agree where a pattern offers no choice but how often a character repeats. */
    private static Expression unambiguous(String regex, String flags) {
        List<String> parts = parts(regex);
        if (parts.contains("|")
                || IntStream.range(1, parts.size())
                        .anyMatch(i -> parts.get(i).matches("[*+?]|\\{.*")
                                && parts.get(i - 1).matches("[)*+?]|\\{.*"))) {
            throw Refusals.unsupported(
                    "what is matched by a pattern with alternatives, repeated groups or lazy repeats");
        }
        return translated(regex, flags);
    }

    private static Optional<String> constant(Expression pattern) {
        return Casts.implicit(pattern, PgType.TEXT).requireConstant("a regular expression");
    }

    private static List<String> parts(String regex) {
        String own = regex.replaceFirst("^\\(\\?i\\)", "");
        List<String> parts = PART.matcher(own).results().map(MatchResult::group).toList();
        if (!String.join("", parts).equals(own) || own.matches("(?s)(.*[(|])?\\^[*+?{].*|.*(?<!\\\\)\\$[*+?{].*")) {
            throw Refusals.unsupported("the regular expression " + Words.quote(regex));
        }
        return parts;
    }

    private static Expression translated(String regex, String flags) {
        boolean ignoresCase = !flags.isEmpty() || regex.startsWith("(?i)");
        return Expression.text(parts(regex).stream()
                .map(part -> part.equals("\\w")
                        ? "[\\pL0-9_]"
                        : part.equals("\\W")
                                ? "[^\\pL0-9_]"
                                : part.startsWith("[") ? withClasses(part, ignoresCase) : part)
                .collect(joining("", ignoresCase ? "(?si)" : "(?s)", "")));
    }

    /** Where case does not count, PostgreSQL takes upper and lower case for any letter, also of a script without cases. */
    private static String withClasses(String set, boolean ignoresCase) {
        String members = ignoresCase ? set.replaceAll("\\[:(upper|lower):]", "[:alpha:]") : set;
        return "["
                + CLASS.matcher(members.substring(1)).replaceAll(name -> {
                    if (name.group().startsWith("[") && !CLASSES.containsKey(name.group())) {
                        throw Refusals.unsupported("the class " + name.group());
                    }
                    return Matcher.quoteReplacement(CLASSES.getOrDefault(name.group(), name.group()));
                });
    }
}
