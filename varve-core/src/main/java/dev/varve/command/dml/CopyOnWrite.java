package dev.varve.command.dml;

import static java.util.stream.Collectors.joining;

import dev.varve.command.dml.RowLevelStatement.Action;
import dev.varve.command.dml.RowLevelStatement.Clause;
import dev.varve.command.dml.RowLevelStatement.Match;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.commit.ChangeFeed;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Executes a {@link RowLevelStatement}. The engine evaluates the join and the expressions once, which gives an action and new values for each affected
 * row. Only the files that hold such rows are written again.
 */
final class CopyOnWrite {
    private static final Column ACTION = new Column("varve$action", Scalar.STRING);
    private static final Column CLAUSE = new Column("varve$clause", Scalar.LONG);
    private static final List<String> PLACE =
            List.of(EngineSession.FILE_NUMBER.name(), EngineSession.ROW_NUMBER.name());

    private final RowLevelStatement change;
    private final WriteSession writer;
    private final QueryContext context;
    private final TableSnapshot table;
    private final List<DataFile> files;
    private final Relation numbered;
    private final Schema outcome;

    CopyOnWrite(RowLevelStatement change, WriteSession writer, QueryContext context, TableSnapshot table) {
        this.writer = writer;
        this.change = change;
        this.context = context;
        this.table = table;
        this.files = table.files();
        this.numbered = context.session().scanNumbered(context.catalog().scan(table, files));
        this.outcome = numbered.schema().plus(List.of(ACTION));
    }

    Statement.Effect run() {
        Relation outcomes = context.session()
                .scan(Scan.of(
                        outcome,
                        Stream.of(Match.values())
                                .flatMap(match -> evaluate(match).stream())
                                .toList()));
        Function<Action, Relation> having =
                action -> outcomes.where(Sql.name(ACTION.name()) + " = " + Sql.text(action.name()));
        Map<Action, Long> counts = new EnumMap<>(Action.class);
        context.session()
                .query(
                        "SELECT %s, count(*) FILTER (%s IS NULL) + count(DISTINCT (%s)) FILTER (%2$s IS NOT NULL) FROM %s GROUP BY 1"
                                .formatted(
                                        Sql.name(ACTION.name()),
                                        Sql.name(PLACE.get(0)),
                                        Sql.names(PLACE),
                                        outcomes.from()))
                .forEach(row -> counts.put(Action.valueOf(row.text(0)), row.number(1)));
        long affected = counts.values().stream().mapToLong(Long::longValue).sum();
        if (affected == 0) {
            return new Statement.Effect(change.operation().name(), table.name(), table.version(), 0);
        }
        List<Long> hit = context
                .session()
                .query("SELECT DISTINCT %s FROM %s WHERE %1$s IS NOT NULL"
                        .formatted(Sql.name(PLACE.get(0)), outcomes.from()))
                .stream()
                .map(row -> row.number(0))
                .toList();
        Relation old = numbered.where(
                hit.isEmpty()
                        ? "false"
                        : Sql.name(PLACE.get(0)) + " IN ("
                                + hit.stream().map(String::valueOf).collect(joining(", ")) + ")");
        Schema schema = table.schema();
        Relation updated = having.apply(Action.UPDATE).as(schema);
        Relation inserted = having.apply(Action.INSERT).as(schema);
        Commit commit = writer.begin(table, change.operation().name())
                .remove(hit.stream().map(number -> files.get(number.intValue())).toList())
                .metric("numInsertedRows", counts.getOrDefault(Action.INSERT, 0L))
                .metric("numUpdatedRows", counts.getOrDefault(Action.UPDATE, 0L))
                .metric("numDeletedRows", counts.getOrDefault(Action.DELETE, 0L));
        context.arrange(
                        context.write(old.without(outcomes, PLACE)
                                .as(schema)
                                .plus(updated)
                                .plus(inserted)),
                        table.metadata().partitionColumns(),
                        List.of())
                .forEach(part -> commit.add(part.written(), part.partition()));
        if (table.metadata().hasChangeFeed() && !hit.isEmpty()) {
            ChangeFeed.record(
                    context,
                    commit,
                    RowDiff.all(old.matching(having.apply(Action.DELETE), PLACE).as(schema), RowDiff.DELETE)
                            .plus(RowDiff.all(
                                    old.matching(having.apply(Action.UPDATE), PLACE)
                                            .as(schema),
                                    RowDiff.BEFORE))
                            .plus(RowDiff.all(updated, RowDiff.AFTER))
                            .plus(RowDiff.all(inserted, RowDiff.INSERT)));
        }
        return new Statement.Effect(
                change.operation().name(), table.name(), writer.commit(commit).version(), affected);
    }

    /** For each row that a clause of this match acts on: its place, the action, and its new values. */
    private List<ParquetOutput> evaluate(Match match) {
        List<Clause> clauses = change.clauses().stream()
                .filter(clause -> clause.match() == match)
                .toList();
        if (clauses.isEmpty()) {
            return List.of();
        }
        String choice = Sql.name(CLAUSE.name());
        List<String> outputs = new ArrayList<>(List.of(IntStream.range(0, clauses.size())
                .mapToObj(i -> "WHEN " + Sql.group(clauses.get(i).condition()) + " THEN " + i)
                .collect(joining(" ", "CASE ", " END AS " + choice))));
        PLACE.forEach(name -> outputs.add(
                (match == Match.ONLY_SOURCE ? "CAST(NULL AS BIGINT)" : target(name)) + " AS " + Sql.name(name)));
        // Each value keeps the type of its own expression until it is known to fit its column.
        for (int i = 0; i < clauses.size(); i++) {
            int number = i;
            values(clauses.get(i))
                    .forEach((column, value) -> outputs.add("CASE WHEN %s = %s THEN %s END AS %s"
                            .formatted(choice, number, Sql.group(value), Sql.name(number + "$" + column))));
        }
        ParquetOutput hits = context.write(
                context.session().prepare("SELECT " + String.join(", ", outputs) + " FROM " + join(match)));
        Relation rows = context.scan(hits);
        if (match == Match.BOTH
                && change.source().isPresent()
                && change.operation() != RowLevelStatement.Operation.DELETE) {
            refuseRepeats(rows);
        }
        return IntStream.range(0, clauses.size())
                .filter(i -> clauses.get(i).action() != Action.NOTHING)
                .mapToObj(i -> context.write(new Relation(
                        Stream.concat(
                                        table.schema().columns().stream()
                                                .map(column -> rows.valueFor(i + "$" + column.name(), column) + " AS "
                                                        + Sql.name(column.name())),
                                        PLACE.stream().map(Sql::name))
                                .collect(joining(
                                        ", ",
                                        "SELECT ",
                                        ", %s AS %s FROM %s WHERE %s = %s"
                                                .formatted(
                                                        Sql.text(clauses.get(i)
                                                                .action()
                                                                .name()),
                                                        Sql.name(ACTION.name()),
                                                        rows.from(),
                                                        choice,
                                                        i))),
                        outcome)))
                .toList();
    }

    private String target(String column) {
        return Sql.name(change.alias()) + "." + Sql.name(column);
    }

    private String join(Match match) {
        String target = numbered.from() + " AS " + Sql.name(change.alias());
        String source = change.source().map(RowLevelStatement.Joined::text).orElse("");
        if (change.operation() != RowLevelStatement.Operation.MERGE) {
            return target + (source.isEmpty() ? "" : ", " + source) + "\n" + change.on();
        }
        return switch (match) {
            case BOTH -> target + " JOIN " + source + " " + change.on();
            case ONLY_SOURCE -> source + " ANTI JOIN " + target + " " + change.on();
            case ONLY_TARGET -> target + " ANTI JOIN " + source + " " + change.on();
        };
    }

    /** An expression for each column that has a value after the clause. */
    private Map<String, String> values(Clause clause) {
        Map<String, String> values = new LinkedHashMap<>();
        if (clause.action() == Action.DELETE || clause.action() == Action.NOTHING) {
            return values;
        }
        List<String> columns = clause.columns().isEmpty()
                ? table.schema().names()
                : clause.columns().stream()
                        .map(name -> Insert.column(table, name).name())
                        .toList();
        if ((!clause.values().isEmpty() && clause.values().size() != columns.size())
                || Set.copyOf(columns).size() < columns.size()) {
            throw new Failure("There must be one value for each of these columns, and each column once: "
                    + Words.list(columns) + ".");
        }
        if (clause.action() == Action.UPDATE) {
            table.schema().names().forEach(column -> values.put(column, target(column)));
        }
        for (int i = 0; i < columns.size(); i++) {
            values.put(
                    columns.get(i),
                    clause.values().isEmpty()
                            ? Sql.name(change.source().orElseThrow().alias()) + "." + Sql.name(columns.get(i))
                            : clause.values().get(i));
        }
        return values;
    }

    private void refuseRepeats(Relation hits) {
        for (Row row : context.session()
                .query("SELECT count(*) FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                        .formatted(hits.from(), Sql.names(PLACE)))) {
            throw new Failure(
                    "%s rows of the source match one row of %s, so its new value would be a guess. Make the source's key unique. Nothing was changed."
                            .formatted(row.number(0), table.name()));
        }
    }
}
