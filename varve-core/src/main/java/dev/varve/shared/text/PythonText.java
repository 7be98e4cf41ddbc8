package dev.varve.shared.text;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Python code as tokens, so that comments and spacing do not count, and indentation does. Recipes are hashed by its {@link #meaning}, which is therefore a stored format. */
public final class PythonText {
    private static final Pattern QUOTE = Pattern.compile("(?i)([rbuft]{0,2})(\"\"\"|'''|\"|')");
    private static final Pattern IMPORT = Pattern.compile("(?<!\\S)(?:from ([^\\n;\"]*?) )?import ([^\\n;]*)");

    private final String text;
    private final List<String> tokens = new ArrayList<>();

    public PythonText(String text) {
        this.text = text;
        int depth = 0;
        int lineStart = 0;
        for (int at = 0; at < text.length(); ) {
            char next = text.charAt(at);
            if (next == '#') {
                at = lineEnd(at);
            } else if (text.startsWith("\\\n", at)) {
                at += 2;
            } else if (Character.isWhitespace(next)) {
                lineStart = next == '\n' && depth == 0 ? at + 1 : lineStart;
                at++;
            } else {
                if (lineStart >= 0) {
                    tokens.add("\n" + text.substring(lineStart, at));
                    lineStart = -1;
                }
                depth = Math.max(0, depth + nesting(next));
                int end = tokenEnd(at);
                tokens.add(text.substring(at, end));
                at = end;
            }
        }
    }

    private static int nesting(char symbol) {
        return "([{".indexOf(symbol) >= 0 ? 1 : ")]}".indexOf(symbol) >= 0 ? -1 : 0;
    }

    private int lineEnd(int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
            at++;
        }
        return at;
    }

    private int tokenEnd(int start) {
        Matcher opening = QUOTE.matcher(text).region(start, text.length());
        if (opening.lookingAt()) {
            return stringEnd(opening.end(), opening.group(2), opening.group(1).matches("(?i).*[ft].*"));
        }
        int at = start;
        while (at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')) {
            at++;
        }
        return Math.max(at, start + 1);
    }

    private int stringEnd(int from, String quote, boolean hasFields) {
        int at = from;
        while (at < text.length() && !text.startsWith(quote, at)) {
            if (hasFields && text.startsWith("\\{", at)) {
                at++;
            } else if (text.charAt(at) == '\\' || (hasFields && text.startsWith("{{", at))) {
                at += 2;
            } else {
                at = hasFields && text.charAt(at) == '{' ? fieldEnd(at + 1) : at + 1;
            }
        }
        return Math.min(text.length(), at + quote.length());
    }

    /** A field of an f-string is code, which may have any quotes, and then a format, in which a quote is only a character. */
    private int fieldEnd(int from) {
        int at = from;
        for (int depth = 0; at < text.length() && (depth > 0 || ":}".indexOf(text.charAt(at)) < 0); ) {
            depth += nesting(text.charAt(at));
            at = text.charAt(at) == '#' ? lineEnd(at) : tokenEnd(at);
        }
        while (at < text.length() && text.charAt(at) != '}') {
            at = text.charAt(at) == '{' ? fieldEnd(at + 1) : at + 1;
        }
        return at + 1;
    }

    /** A statement begins with a token of a line break and its indentation. */
    public List<String> tokens() {
        return tokens;
    }

    public String meaning() {
        return String.join(" ", tokens);
    }

    /** Returns whether the code has these tokens in a row, outside of strings or within an f-string. */
    public boolean has(String... sequence) {
        return Collections.indexOfSubList(tokens, List.of(sequence)) >= 0
                || tokens.stream()
                        .anyMatch(token ->
                                token.matches("(?is)r?[ft]r?['\"].*") && token.contains(String.join("", sequence)));
    }

    /** Returns the dotted names that its import statements may mean as modules. A relative one begins with its dots. */
    public Set<String> imports() {
        String code = tokens.stream()
                .map(token -> token.matches("(?s).*['\"]") ? "\"" : token)
                .collect(joining(" "));
        Set<String> names = new TreeSet<>();
        IMPORT.matcher(code).results().forEach(statement -> {
            String base = requireNonNullElse(statement.group(1), "").replace(" ", "");
            for (String item : statement.group(2).split(",", -1)) {
                String name = item.replaceAll(" as .*|[ ()*]", "");
                names.add(base + (base.isEmpty() || base.endsWith(".") || name.isEmpty() ? "" : ".") + name);
            }
        });
        names.remove("");
        return names;
    }
}
