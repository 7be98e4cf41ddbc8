package dev.varve.sqlport.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.WireType;
import dev.varve.sqlport.wire.Formats;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.Replies;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A statement that a client has had parsed. Only its text is kept, so each use reads the lake as it is then. */
final class Prepared {
    private final String text;
    private final List<Integer> types;
    private List<Integer> told;
    private Optional<List<Map.Entry<String, Integer>>> columns = Optional.empty();

    Prepared(Message.Parse parse) {
        List<SqlText> statements = SqlText.statements(parse.text());
        if (statements.size() > 1) {
            throw new UserError(SqlState.SYNTAX_ERROR, "A prepared statement cannot hold several statements.");
        }
        SqlText statement = statements.isEmpty() ? new SqlText("") : statements.get(0);
        new CommandParser(statement).parse();
        this.text = statement.text();
        this.types = Parameters.types(statement, parse.types());
        this.told = types;
    }

    SqlText text() {
        return new SqlText(text);
    }

    int length() {
        return text.length() + types.size();
    }

    boolean hasParameters() {
        return !types.isEmpty();
    }

    /** Returns the types of its parameters, and keeps them, since the client may now send its values in their binary forms. */
    List<Integer> describeParameters(Optional<List<Integer>> found) {
        told = found.filter(all -> all.size() == types.size())
                .orElseGet(() -> types.stream()
                        .map(type -> type == 0 ? WireType.TEXT.oid() : type)
                        .toList());
        return told;
    }

    List<Parameter> parameters(Message.Bind bind) {
        if (bind.parameters().size() != types.size()) {
            throw new UserError(
                    SqlState.PROTOCOL_VIOLATION,
                    "The statement has %s, and was given %s."
                            .formatted(
                                    Words.count(types.size(), "parameter"),
                                    bind.parameters().size()));
        }
        Formats formats = bind.parameterFormats().require(types.size());
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Parameter(
                        formats.isBinary(i) ? told.get(i) : types.get(i),
                        bind.parameters().get(i),
                        formats.isBinary(i)))
                .toList();
    }

    /** Returns values that stand in for the parameters, so that the columns can be found before there are any. */
    List<Parameter> placeholders(Optional<String> text) {
        return types.stream()
                .map(type -> new Parameter(
                        type, text.filter(any -> Parameters.isText(type)).map(value -> value.getBytes(UTF_8)), false))
                .toList();
    }

    void described(List<Replies.Field> fields) {
        columns = Optional.of(shape(fields));
    }

    void requireAsDescribed(List<Replies.Field> fields) {
        if (columns.filter(known -> !known.equals(shape(fields))).isPresent()) {
            throw new UserError(SqlState.FEATURE_NOT_SUPPORTED, Replies.RESULT_CHANGED);
        }
    }

    /** A column without an alias is named after its expression, and so after a parameter's value. Such a name does not count. */
    private List<Map.Entry<String, Integer>> shape(List<Replies.Field> fields) {
        return fields.stream()
                .map(field -> Map.entry(
                        types.isEmpty() || !field.name().matches("(?s).*(['(]|NULL).*") ? field.name() : "",
                        field.type()))
                .toList();
    }
}
