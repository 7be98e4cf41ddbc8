package dev.varve.shared.sql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A user's SQL, split into tokens, so that what stands in a comment or a string is never taken for code. */
public final class SqlText {
    public enum TokenType {
        WORD,
        QUOTED_NAME,
        STRING,
        PARAMETER,
        SYMBOL
    }

    public record Token(TokenType type, String text, int start) {
        public int end() {
            return start + text.length();
        }

        /** Returns whether this is the keyword or symbol. */
        public boolean is(String keyword) {
            return text.equalsIgnoreCase(keyword);
        }

        /** The text without its quotes or its {@code $}, in lower case. */
        public String name() {
            String bare = switch (type) {
                case QUOTED_NAME, STRING ->
                    text.substring(1, Math.max(1, text.length() - 1)).replace("\"\"", "\"");
                case PARAMETER -> text.substring(1);
                case WORD, SYMBOL -> text;
            };
            return bare.toLowerCase(Locale.ROOT);
        }
    }

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_][\\p{L}\\p{M}\\p{N}_$]*");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\p{N}_]*)?\\$");

    private final String text;
    private final SqlDialect dialect;
    private final List<Token> tokens = new ArrayList<>();

    public SqlText(String source) {
        this(source, SqlDialect.DUCKDB);
    }

    public SqlText(String source, SqlDialect dialect) {
        this.dialect = dialect;
        int at = 0;
        while (at < source.length()) {
            at = scan(source, at);
        }
        int end = source.length();
        while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).is(";")) {
            end = tokens.remove(tokens.size() - 1).start();
        }
        this.text = source.substring(0, end);
    }

    /** Tokenizes a user's query. The schema name {@code default} is a keyword to the engine, so it is replaced with spaces, which keeps all positions. */
    public static SqlText query(String source, SqlDialect dialect) {
        StringBuilder text = new StringBuilder(source);
        SqlText given = new SqlText(source, dialect);
        for (int i = 0; i < given.tokens.size(); i++) {
            Token token = given.tokens.get(i);
            if (given.isSchema(i, TableName.DEFAULT_SCHEMA)) {
                text.replace(token.start(), token.end(), " ".repeat(token.text().length()))
                        .setCharAt(given.tokens.get(i + 1).start(), ' ');
            }
        }
        return new SqlText(text.toString(), dialect);
    }

    /** Splits a text at its semicolons, and leaves out the statements that are empty. */
    public static List<SqlText> statements(String source) {
        SqlText all = new SqlText(source);
        List<SqlText> statements = new ArrayList<>();
        int from = 0;
        for (Token token : all.tokens) {
            if (token.is(";")) {
                statements.add(
                        new SqlText(all.text.substring(from, token.start()).strip()));
                from = token.end();
            }
        }
        statements.add(new SqlText(all.text.substring(from).strip()));
        return statements.stream()
                .filter(statement -> !statement.tokens.isEmpty())
                .toList();
    }

    /** Returns whether these keywords or symbols follow each other from a position among the tokens. */
    public boolean has(int position, String... keywords) {
        return position >= 0
                && position + keywords.length <= tokens.size()
                && IntStream.range(0, keywords.length)
                        .allMatch(i -> tokens.get(position + i).is(keywords[i]));
    }

    /** Returns whether the token at a position is this name, before a dot and not after one. */
    public boolean isSchema(int position, String name) {
        Token token = tokens.get(position);
        return has(position + 1, ".")
                && token.type() != TokenType.STRING
                && token.name().equals(name)
                && !has(position - 1, ".");
    }

    /** Returns the SQL with other texts for some tokens, which are given by their positions. */
    public SqlText replacing(IntFunction<Optional<String>> replacement) {
        StringBuilder replaced = new StringBuilder();
        int at = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Optional<String> other = replacement.apply(i);
            if (other.isPresent()) {
                replaced.append(text, at, tokens.get(i).start()).append(other.get());
                at = tokens.get(i).end();
            }
        }
        return at == 0
                ? this
                : new SqlText(replaced.append(text, at, text.length()).toString(), dialect);
    }

    /** Returns the SQL from the token at a position on. */
    public SqlText from(int position) {
        return new SqlText(
                position < tokens.size() ? text.substring(tokens.get(position).start()) : "", dialect);
    }

    public SqlDialect dialect() {
        return dialect;
    }

    /** The SQL as it was written, less any semicolons at its end. */
    public String text() {
        return text;
    }

    public List<Token> tokens() {
        return Collections.unmodifiableList(tokens);
    }

    /** The SQL without comments, and with one space between tokens. */
    public String normalized() {
        return tokens.stream().map(Token::text).collect(joining(" "));
    }

    /** Everything in the text that could be a column's name. */
    public Set<String> names() {
        return tokens.stream()
                .filter(token -> token.type() != TokenType.PARAMETER)
                .map(Token::name)
                .collect(toSet());
    }

    /** Returns the last name in each item of any select list. That is the name which the item's column gets. */
    public Set<String> selectedNames() {
        Set<String> names = new HashSet<>();
        Deque<Boolean> outer = new ArrayDeque<>();
        boolean selecting = false;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.is("(")) {
                outer.push(selecting);
                selecting = false;
            } else if (token.is(")")) {
                selecting = Boolean.TRUE.equals(outer.poll());
            } else if (token.is("select") || endsSelectList(i)) {
                selecting = token.is("select");
            } else if (selecting
                    && (endsSelectList(i + 1)
                            || tokens.get(i + 1).is(",")
                            || tokens.get(i + 1).is(")"))) {
                names.add(token.name());
            }
        }
        return names;
    }

    private boolean endsSelectList(int position) {
        return position == tokens.size()
                || Stream.of("from", "where", "group", "order", "qualify", "limit", "union", "except", "intersect")
                        .anyMatch(tokens.get(position)::is);
    }

    public List<Token> parameters() {
        return tokens.stream()
                .filter(token -> token.type() == TokenType.PARAMETER)
                .toList();
    }

    /** The names that stand before an opening bracket, as a function's does where it is called. */
    public List<Token> calls() {
        return IntStream.range(0, tokens.size() - 1)
                .filter(i -> tokens.get(i + 1).is("("))
                .mapToObj(tokens::get)
                .filter(token -> token.type() == TokenType.WORD || token.type() == TokenType.QUOTED_NAME)
                .toList();
    }

    /** Returns whether any of these stands in it as a keyword. */
    public boolean hasAny(String... keywords) {
        return tokens.stream().anyMatch(token -> Stream.of(keywords).anyMatch(token::is));
    }

    /** The text between two positions, after as many line breaks as keep its lines where they were. */
    public String inPlace(int from, int to) {
        return "\n".repeat(line(from) - 1) + text.substring(from, to);
    }

    /** The SQL with the given parameters replaced. */
    public String bind(Map<String, String> literals) {
        StringBuilder bound = new StringBuilder();
        int at = 0;
        for (Token parameter : parameters()) {
            bound.append(text, at, parameter.start()).append(literals.getOrDefault(parameter.name(), parameter.text()));
            at = parameter.end();
        }
        return bound.append(text, at, text.length()).toString();
    }

    /** The line of a position in the text, from 1. */
    public int line(int position) {
        return 1 + (int) text.chars().limit(position).filter(c -> c == '\n').count();
    }

    private int scan(String source, int at) {
        char c = source.charAt(at);
        if (Character.isWhitespace(c) || c == '\u00A0') {
            return at + 1;
        }
        if (source.startsWith("--", at)) {
            return after(source, "\n", at);
        }
        if (source.startsWith("/*", at)) {
            return afterComment(source, at);
        }
        char nameQuote = dialect == SqlDialect.SPARK ? '`' : '"';
        if (c == '\'' || c == '"' || c == nameQuote) {
            return add(c == nameQuote ? TokenType.QUOTED_NAME : TokenType.STRING, source, at, afterQuoted(source, at));
        }
        Matcher dollars = DOLLAR_QUOTE.matcher(source).region(at, source.length());
        if (dollars.lookingAt()) {
            return add(TokenType.STRING, source, at, after(source, dollars.group(), dollars.end()));
        }
        Matcher word = WORD.matcher(source).region(c == '$' ? at + 1 : at, source.length());
        return word.lookingAt()
                ? add(c == '$' ? TokenType.PARAMETER : TokenType.WORD, source, at, word.end())
                : add(TokenType.SYMBOL, source, at, source.offsetByCodePoints(at, 1));
    }

    private int afterQuoted(String source, int start) {
        char quote = source.charAt(start);
        Token previous = tokens.isEmpty() ? null : tokens.get(tokens.size() - 1);
        String prefix = previous != null && previous.end() == start ? previous.text() : "";
        boolean escapes = dialect == SqlDialect.SPARK
                ? quote != '`' && !prefix.equalsIgnoreCase("r")
                : quote == '\'' && prefix.equalsIgnoreCase("e");
        int at = start + 1;
        while (at < source.length()) {
            char c = source.charAt(at);
            boolean doubled = c == quote && at + 1 < source.length() && source.charAt(at + 1) == quote;
            if (c == quote && !doubled) {
                return at + 1;
            }
            at += doubled || (escapes && c == '\\') ? 2 : 1;
        }
        return source.length();
    }

    /** A comment that is never closed counts as code, so that a parser refuses it. It may have swallowed a condition. */
    private int afterComment(String source, int start) {
        int depth = 0;
        int at = start;
        do {
            int step = source.startsWith("/*", at) ? 1 : source.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0 && at < source.length());
        return depth > 0 ? add(TokenType.SYMBOL, source, start, at) : at;
    }

    private static int after(String source, String end, int from) {
        int found = source.indexOf(end, from);
        return found < 0 ? source.length() : found + end.length();
    }

    private int add(TokenType type, String source, int start, int end) {
        tokens.add(new Token(type, source.substring(start, end), start));
        return end;
    }
}
