package dev.varve.command.dml;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An {@code UPDATE}, a {@code DELETE} or a {@code MERGE}. All three are a join, and clauses that say what becomes of its rows.
 *
 * @param source what the table is joined to, as it stands after {@code FROM}
 * @param on the join's condition, with its {@code ON} or {@code USING}; or a {@code WHERE}
 */
record RowLevelStatement(
        Operation operation, TableName table, String alias, Optional<Joined> source, String on, List<Clause> clauses)
        implements Statement {
    enum Operation {
        UPDATE,
        DELETE,
        MERGE
    }

    record Joined(String text, String alias) {}

    /** The rows of the join that a clause applies to. */
    enum Match {
        BOTH,
        ONLY_SOURCE,
        ONLY_TARGET
    }

    enum Action {
        UPDATE,
        DELETE,
        INSERT,
        NOTHING
    }

    /**
     * @param columns none for all of the table's, in order
     * @param values an expression for each; none for the source's columns of the same names
     */
    record Clause(Match match, String condition, Action action, List<String> columns, List<String> values) {}

    static RowLevelStatement parseDelete(StatementTokens tokens) {
        tokens.expect("from");
        TableName table = tokens.table();
        String alias = alias(tokens, table.table());
        Optional<Joined> source = tokens.take("using")
                ? Optional.of(new Joined(tokens.textUntil("where", "returning"), ""))
                : Optional.empty();
        return new RowLevelStatement(
                Operation.DELETE,
                table,
                alias,
                source,
                where(tokens),
                List.of(new Clause(Match.BOTH, "true", Action.DELETE, List.of(), List.of())));
    }

    static RowLevelStatement parseUpdate(StatementTokens tokens) {
        TableName table = tokens.table();
        String alias = alias(tokens, table.table());
        tokens.expect("set");
        Clause clause = assignments(tokens, Match.BOTH, "true", alias);
        Optional<Joined> source = tokens.take("from")
                ? Optional.of(new Joined(tokens.textUntil("where", "returning"), ""))
                : Optional.empty();
        return new RowLevelStatement(Operation.UPDATE, table, alias, source, where(tokens), List.of(clause));
    }

    static RowLevelStatement parseMerge(StatementTokens tokens) {
        tokens.expect("into");
        TableName table = tokens.table();
        String alias = alias(tokens, table.table());
        tokens.expect("using");
        Joined source = source(tokens);
        if (!tokens.sees("on") && !tokens.sees("using")) {
            throw tokens.wrong("ON");
        }
        String on = tokens.textUntil("when");
        List<Clause> clauses = new ArrayList<>();
        do {
            clauses.add(clause(tokens, alias));
        } while (!tokens.atEnd());
        return new RowLevelStatement(Operation.MERGE, table, alias, Optional.of(source), on + "\n", clauses);
    }

    private static String alias(StatementTokens tokens, String fallback) {
        return tokens.take("as")
                        || (!tokens.atEnd()
                                && Stream.of("set", "where", "using", "on", "returning")
                                        .noneMatch(tokens::sees))
                ? tokens.name()
                : fallback;
    }

    private static String where(StatementTokens tokens) {
        String condition = tokens.take("where") ? tokens.textUntil("returning") : "true";
        tokens.expectEnd();
        return "WHERE " + Sql.group(condition);
    }

    private static Joined source(StatementTokens tokens) {
        List<String> path = new ArrayList<>();
        while (!tokens.sees("(") && (path.isEmpty() || tokens.take("."))) {
            path.add(tokens.name());
        }
        String arguments = tokens.sees("(") ? tokens.group() : "";
        String alias = alias(tokens, path.isEmpty() ? "source" : path.get(path.size() - 1));
        String columns = tokens.sees("(") ? tokens.group() : "";
        return new Joined(
                path.stream().map(Sql::name).collect(joining(".")) + arguments + " AS " + Sql.name(alias) + columns,
                alias);
    }

    private static Clause clause(StatementTokens tokens, String alias) {
        tokens.expect("when");
        boolean unmatched = tokens.take("not");
        tokens.expect("matched");
        Match match = !unmatched ? Match.BOTH : tokens.take("by", "source") ? Match.ONLY_TARGET : Match.ONLY_SOURCE;
        tokens.take("by", "target");
        String condition = tokens.take("and") ? tokens.textUntil("then") : "true";
        tokens.expect("then");
        if (tokens.take("do", "nothing")) {
            return new Clause(match, condition, Action.NOTHING, List.of(), List.of());
        }
        if (match != Match.ONLY_SOURCE && tokens.take("delete")) {
            return new Clause(match, condition, Action.DELETE, List.of(), List.of());
        }
        tokens.expect(match == Match.ONLY_SOURCE ? "insert" : "update");
        Action action = match == Match.ONLY_SOURCE ? Action.INSERT : Action.UPDATE;
        if (tokens.take("*")
                || tokens.take("set", "*")
                || tokens.take("by", "name")
                || tokens.atEnd()
                || tokens.sees("when")) {
            return new Clause(match, condition, action, List.of(), List.of());
        }
        if (action == Action.UPDATE) {
            tokens.expect("set");
            return assignments(tokens, match, condition, alias);
        }
        List<String> columns = tokens.sees("(") ? tokens.list(() -> column(tokens, alias)) : List.of();
        tokens.expect("values");
        return new Clause(match, condition, action, columns, tokens.list(() -> tokens.textUntil(",")));
    }

    private static Clause assignments(StatementTokens tokens, Match match, String condition, String alias) {
        List<String> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        do {
            columns.add(column(tokens, alias));
            tokens.expect("=");
            values.add(tokens.textUntil(",", "from", "where", "when", "returning"));
        } while (tokens.take(","));
        return new Clause(match, condition, Action.UPDATE, columns, values);
    }

    private static String column(StatementTokens tokens, String alias) {
        return tokens.path().replaceFirst("(?i)^" + Pattern.quote(alias + "."), "");
    }

    @Override
    public Effect run(WriteSession writer, QueryContext context, TableSnapshot stored) {
        return new CopyOnWrite(this, writer, context, stored).run();
    }
}
