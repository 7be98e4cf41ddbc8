package dev.varve.command.testing;

import static java.util.stream.Collectors.joining;

import dev.varve.command.query.QueriedLake;
import dev.varve.command.query.QueryTables;
import dev.varve.command.verify.RowComparison;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.engine.Row;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Grants;
import dev.varve.project.Model;
import dev.varve.project.TableDefinition;
import dev.varve.project.TestCase;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a table with what a step expects of it. Only the named columns count, in the table's own types, and in any order of rows. */
record ExpectedRows(Workspace workspace, QueryContext context, TableName table) {
    private static final int MOST_SHOWN = 20;

    /** Returns the rows that differ as a small table under a sentence, or empty if none do. */
    Optional<String> difference(TestCase.Rows written) {
        Relation actual = actual(written);
        LiteralRows rows = LiteralRows.of(written, context).within(actual.schema(), table, written.place());
        Schema columns = rows.columns().isEmpty()
                ? actual.schema().filter(name -> !SystemColumns.includes(name) || name.equals(SystemColumns.SLICE))
                : new Schema(rows.columns().stream()
                        .map(name -> actual.schema().column(name).orElseThrow())
                        .toList());
        try {
            Relation expected = rows.as(columns);
            Relation found = actual.as(columns);
            return RowComparison.differenceInAll(context.session(), found, expected)
                    .map(any -> "%s: %s %s"
                            .formatted(
                                    written.place(),
                                    written.slice().in(table),
                                    describe(rounded(expected), rounded(found))));
        } catch (QueryFailure e) {
            throw written.place().error(Failure.messageOf(e));
        }
    }

    /** A view is read as of the slice, and a history as it was on that date. */
    private Relation actual(TestCase.Rows written) {
        Slice slice = written.slice();
        TableDefinition definition = workspace.project().writerOf(table).orElseThrow();
        boolean isView = definition instanceof Model model && model.isView();
        if (!slice.isWhole() && !isView && slice.grain() != definition.grain()) {
            throw written.place()
                    .error(
                            definition.grain() == Grain.WHOLE
                                    ? table + " has no slices, so expect one list of rows, without a date."
                                    : "the slices of %s are of the grain %s.".formatted(table, definition.grain()));
        }
        Relation all = new QueryTables(
                        new QueriedLake(workspace, List.of(), Grants.ALL),
                        context.embedded(),
                        isView ? Optional.of(slice) : Optional.empty(),
                        (any, warning) -> {})
                .with(new SqlText("FROM " + Sql.name(table)), context.embedded()::prepareForDisplay);
        if (slice.isWhole() || isView) {
            return all;
        }
        return all.schema().has(SystemColumns.SLICE)
                ? all.where("_slice = " + Sql.literal(slice))
                : Scd2Sql.at(slice, all);
    }

    /** Cuts the digits in which doubles may differ, so that only the rows that count as different are shown. */
    private static Relation rounded(Relation rows) {
        return new Relation(
                rows.schema().columns().stream()
                        .map(column -> (column.type() == Scalar.DOUBLE
                                        ? "CAST(printf('%%.10g', %s) AS DOUBLE) AS %1$s"
                                        : "%s")
                                .formatted(Sql.name(column.name())))
                        .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                rows.schema());
    }

    private String describe(Relation expected, Relation found) {
        List<String> names = expected.schema().names();
        List<Row> differing = context.session().query("""
            SELECT "v$side", %s FROM (SELECT 'missing' AS "v$side", * FROM %s UNION ALL SELECT 'surplus', * FROM %s) AS differing
            ORDER BY %s, 1""".formatted(
                names.stream()
                        .map(name -> Sql.cast(Sql.name(name), Scalar.STRING))
                        .collect(joining(", ")),
                expected.except(found).from(),
                found.except(expected).from(),
                names.stream().map(name -> "differing." + Sql.name(name)).collect(joining(", "))));
        long missing =
                differing.stream().filter(row -> row.text(0).equals("missing")).count();
        List<List<String>> lines = new ArrayList<>(
                List.of(Stream.concat(Stream.of(""), names.stream()).toList()));
        differing.stream()
                .limit(MOST_SHOWN)
                .forEach(row ->
                        lines.add(row.values().stream().map(ExpectedRows::shown).toList()));
        return "lacks %s, and has %s that it should not.\n%s%s"
                .formatted(
                        Words.count(missing, "row"),
                        Words.count(differing.size() - missing, "row"),
                        aligned(lines),
                        differing.size() > MOST_SHOWN ? "\n  and " + (differing.size() - MOST_SHOWN) + " more" : "");
    }

    /** A text is quoted where it could pass for another value. */
    private static String shown(@Nullable Object value) {
        String text = String.valueOf(value);
        return value == null
                ? "NULL"
                : text.matches("(?s)|NULL|\\s.*|.*\\s|.*\\p{Cntrl}.*") ? Words.quote(text) : Words.shorten(text);
    }

    private static String aligned(List<List<String>> lines) {
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(i -> lines.stream()
                        .mapToInt(line -> line.get(i).length())
                        .max()
                        .orElseThrow())
                .toArray();
        return lines.stream()
                .map(line -> IntStream.range(0, widths.length)
                        .mapToObj(i -> "  " + line.get(i)
                                + " ".repeat(widths[i] - line.get(i).length()))
                        .collect(joining())
                        .stripTrailing())
                .collect(joining("\n"));
    }
}
