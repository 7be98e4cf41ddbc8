package dev.varve.maintain;

import static java.util.stream.Collectors.joining;

import dev.varve.engine.Row;
import dev.varve.engine.Session;
import dev.varve.maintain.Change.Action;
import dev.varve.maintain.Change.Clause;
import dev.varve.maintain.Change.Match;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.Words;
import dev.varve.value.WrittenRows;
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
 * Carries out a {@link Change}. The engine evaluates its join and its expressions once, into a verdict for each row that it
 * hits. Only the files that hold such rows are written again.
 */
final class Rewrite {
    private static final Column ACTION = new Column("varve$action", Scalar.STRING);
    private static final Column CLAUSE = new Column("varve$clause", Scalar.LONG);
    private static final List<String> PLACE = List.of(Session.FILE_NUMBER.name(), Session.ROW_NUMBER.name());

    private final Change change;
    private final Workbench bench;
    private final TableSnapshot table;
    private final List<DataFile> files;
    private final Relation numbered;
    private final Schema verdict;

    Rewrite(Change change, Workbench bench, TableSnapshot table) {
        this.change = change;
        this.bench = bench;
        this.table = table;
        this.files = table.files();
        this.numbered = bench.session().scanNumbered(bench.lake().scan(table, files));
        this.verdict = numbered.schema().plus(List.of(ACTION));
    }

    Statement.Effect run() {
        Relation verdicts = bench.session()
                .scan(Scan.of(
                        verdict,
                        Stream.of(Match.values())
                                .flatMap(match -> judge(match).stream())
                                .toList()));
        Function<Action, Relation> having =
                action -> verdicts.where(Sql.name(ACTION.name()) + " = " + Sql.text(action.name()));
        Map<Action, Long> counts = new EnumMap<>(Action.class);
        bench.session()
                .query(
                        "SELECT %s, count(*) FILTER (%s IS NULL) + count(DISTINCT (%s)) FILTER (%2$s IS NOT NULL) FROM %s GROUP BY 1"
                                .formatted(
                                        Sql.name(ACTION.name()),
                                        Sql.name(PLACE.get(0)),
                                        Sql.names(PLACE),
                                        verdicts.from()))
                .forEach(row -> counts.put(Action.valueOf(row.text(0)), row.number(1)));
        long affected = counts.values().stream().mapToLong(Long::longValue).sum();
        if (affected == 0) {
            return new Statement.Effect(change.operation(), table.name(), table.version(), 0);
        }
        List<Long> hit = bench
                .session()
                .query("SELECT DISTINCT %s FROM %s WHERE %1$s IS NOT NULL"
                        .formatted(Sql.name(PLACE.get(0)), verdicts.from()))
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
        Commit commit = new Commit(table, change.operation())
                .remove(hit.stream().map(number -> files.get(number.intValue())).toList())
                .metric("numInsertedRows", counts.getOrDefault(Action.INSERT, 0L))
                .metric("numUpdatedRows", counts.getOrDefault(Action.UPDATE, 0L))
                .metric("numDeletedRows", counts.getOrDefault(Action.DELETE, 0L));
        bench.arrange(
                        bench.write(old.without(verdicts, PLACE)
                                .as(schema)
                                .plus(updated)
                                .plus(inserted)),
                        table.definition().partitionColumns(),
                        List.of())
                .forEach(portion -> commit.add(portion.written(), portion.partition()));
        if (table.definition().hasChangeFeed() && !hit.isEmpty()) {
            ChangeFeed.record(
                    bench,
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
                change.operation(), table.name(), bench.lake().commit(commit).version(), affected);
    }

    /** For each row that a clause of this match acts on: its place, the action, and its new values. */
    private List<WrittenRows> judge(Match match) {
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
        WrittenRows hits =
                bench.write(bench.session().prepare("SELECT " + String.join(", ", outputs) + " FROM " + join(match)));
        Relation rows = bench.scan(hits);
        if (match == Match.BOTH
                && change.source().isPresent()
                && !change.operation().equals("DELETE")) {
            refuseRepeats(rows);
        }
        return IntStream.range(0, clauses.size())
                .filter(i -> clauses.get(i).action() != Action.NOTHING)
                .mapToObj(i -> bench.write(new Relation(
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
                        verdict)))
                .toList();
    }

    private String target(String column) {
        return Sql.name(change.alias()) + "." + Sql.name(column);
    }

    private String join(Match match) {
        String target = numbered.from() + " AS " + Sql.name(change.alias());
        String source = change.source().map(Change.Joined::text).orElse("");
        if (change.on().startsWith("WHERE (")) {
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
        for (Row row : bench.session()
                .query("SELECT count(*) FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                        .formatted(hits.from(), Sql.names(PLACE)))) {
            throw new Failure(
                    "%s rows of the source match one row of %s, so its new value would be a guess. Make the source's key unique. Nothing was changed."
                            .formatted(row.number(0), table.name()));
        }
    }
}
