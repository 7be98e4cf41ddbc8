package dev.varve.command.dml;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.sql.SqlText.Token;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A statement, read from left to right. Its expressions and queries stay the user's own text, for the engine to parse. */
final class StatementTokens {
    private final SqlText statement;
    private final List<Token> tokens;
    private int at;

    StatementTokens(SqlText statement) {
        this.statement = statement;
        this.tokens = statement.tokens();
        if (tokens.stream().anyMatch(token -> token.is(";"))) {
            throw new UserError("Give one statement at a time.");
        }
    }

    boolean atEnd() {
        return at == tokens.size();
    }

    /** Returns whether these words come next. */
    boolean sees(String... words) {
        return at + words.length <= tokens.size()
                && IntStream.range(0, words.length)
                        .allMatch(i -> tokens.get(at + i).is(words[i]));
    }

    /** Passes these words, if they come next. */
    boolean take(String... words) {
        boolean there = sees(words);
        at += there ? words.length : 0;
        return there;
    }

    void expect(String... words) {
        if (!take(words)) {
            throw wrong(String.join(" ", words).toUpperCase(Locale.ROOT));
        }
    }

    void expectEnd() {
        if (!atEnd()) {
            throw wrong("the statement's end");
        }
    }

    UserError wrong(String expected) {
        return new UserError("Expected %s, but found %s."
                .formatted(
                        expected,
                        atEnd()
                                ? "the statement's end"
                                : Words.quote(tokens.get(at).text()) + " in line "
                                        + statement.line(tokens.get(at).start())));
    }

    /** A name, or a string, as it is spelled within its quotes. */
    String name() {
        if (atEnd() || tokens.get(at).type() == SqlText.TokenType.SYMBOL) {
            throw wrong("a name");
        }
        Token token = tokens.get(at++);
        String quote = token.text().substring(0, 1);
        return token.type() == SqlText.TokenType.WORD
                ? token.text()
                : token.text()
                        .substring(1, Math.max(1, token.text().length() - 1))
                        .replace(quote + quote, quote);
    }

    /** Names with dots between them. */
    String path() {
        StringBuilder path = new StringBuilder(name());
        while (take(".")) {
            path.append('.').append(name());
        }
        return path.toString();
    }

    TableName table() {
        return TableName.parse(path());
    }

    /** Items with commas between them, in brackets. */
    <T> List<T> list(Supplier<T> item) {
        expect("(");
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (take(","));
        expect(")");
        return items;
    }

    /** Returns whether a list of names comes next, rather than a query in brackets. */
    boolean seesNames() {
        return sees("(") && Stream.of("select", "with", "values", "from", "(").noneMatch(word -> sees("(", word));
    }

    /** The text up to the first of these words or symbols that is outside all brackets and CASEs, or to the end of the enclosing brackets. */
    String textUntil(String... stops) {
        return text(Set.of("(", "[", "{", "case"), Set.of(")", "]", "}", "end"), stops);
    }

    /** As {@link #textUntil}, for a type, in which {@code <>} are brackets too. */
    String type() {
        return text(Set.of("(", "[", "<"), Set.of(")", "]", ">"), ",");
    }

    private String text(Set<String> opening, Set<String> closing, String... stops) {
        int first = at;
        for (int depth = 0; !atEnd(); at++) {
            String word = tokens.get(at).text().toLowerCase(Locale.ROOT);
            boolean keyword = at == 0
                    || !(tokens.get(at - 1).is(".")
                            || (word.equals("from") && tokens.get(at - 1).is("distinct")));
            if (depth == 0
                    && keyword
                    && (closing.contains(word) || List.of(stops).contains(word))) {
                break;
            }
            depth += !keyword ? 0 : opening.contains(word) ? 1 : closing.contains(word) ? -1 : 0;
        }
        if (at == first) {
            throw wrong("an expression");
        }
        return statement
                .text()
                .substring(tokens.get(first).start(), tokens.get(at - 1).end());
    }

    /** The brackets that come next, with what they hold. */
    String group() {
        expect("(");
        String inside = sees(")") ? "" : textUntil();
        expect(")");
        return Sql.group(inside);
    }

    /** All that is left. */
    String rest() {
        if (atEnd()) {
            throw wrong("a query");
        }
        int start = tokens.get(at).start();
        at = tokens.size();
        return statement.text().substring(start);
    }
}
