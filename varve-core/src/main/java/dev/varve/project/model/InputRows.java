package dev.varve.project.model;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The SQL that turns an input's stored rows into what a query sees of it. */
public final class InputRows {

    private InputRows() {}

    /** @param stored the rows of the slices that {@link InputTimeline#slices} gives for the window */
    public static Relation in(Window window, Input input, Relation stored) {
        if (window.mode() == Window.Mode.STORED) {
            return input.changeLog().changes(stored);
        }
        return switch (input.semantics()) {
            case CHANGES -> input.changeLog().state(stored);
            case EVENTS ->
                lastSent(
                        input,
                        window.mode() == Window.Mode.BY
                                ? stored
                                : during(
                                        window,
                                        input.loaded()
                                                .flatMap(Input.Loaded::eventTime)
                                                .orElseThrow(),
                                        stored));
            case FULL, TIMED, WHOLE -> stored;
        };
    }

    /** Leaves out the events that a later file or batch has sent again, under the same key and time. */
    public static Relation lastSent(Input input, Relation events) {
        if (input.rules().key().isEmpty() || !events.schema().has(SystemColumns.FILE.name())) {
            return events;
        }
        return new Relation(
                "SELECT %s FROM (SELECT *, %s AS \"v$age\" FROM %s AS stored) WHERE \"v$age\" = 1"
                        .formatted(Sql.names(events.schema().names()), sendingRank(input), events.from()),
                events.schema());
    }

    /** An expression that is 1 for the events which count, and more for those that have been replaced. */
    public static String sendingRank(Input input) {
        String sending =
                input.loaded().orElseThrow().inBatches() ? SystemColumns.INSERTED_AT.name() : input.fileOrder();
        return "rank() OVER (PARTITION BY %s ORDER BY _slice DESC, %s DESC)"
                .formatted(Sql.names(eventIdentity(input)), sending);
    }

    /** The columns in which two sendings of one event agree. */
    public static List<String> eventIdentity(Input input) {
        return Stream.concat(input.rules().key().stream(), input.loaded().flatMap(Input.Loaded::eventTime).stream())
                .distinct()
                .toList();
    }

    /** The rows whose date or timestamp lies in the window. */
    public static Relation during(Window window, String column, Relation rows) {
        return during(window, column, rows, bound -> Sql.literal(bound.apply(window)));
    }

    /** @param spell gives an expression for one end of the window */
    public static Relation during(
            Window window, String column, Relation rows, Function<Function<Window, Instant>, String> spell) {
        String time = time(column, rows.schema());
        List<String> bounds = new ArrayList<>();
        if (window.hasStart()) {
            bounds.add(time + " >= " + spell.apply(Window::from));
        }
        if (window.hasEnd()) {
            bounds.add(time + " < " + spell.apply(Window::until));
        }
        return bounds.isEmpty() ? rows : rows.where(String.join(" AND ", bounds));
    }

    /** A column as an instant. A source's column is text until it has had a value. */
    public static String time(String column, Schema schema) {
        ColumnType type = schema.type(column)
                .orElseThrow(() -> new Failure(
                        "There is no column " + column + "." + Words.suggestOrList(column, schema.names())));
        if (!type.isTime() && type != Scalar.STRING) {
            throw new Failure("%s is a %s, and must be a date or a timestamp.".formatted(column, type));
        }
        return type == Scalar.TIMESTAMP ? Sql.name(column) : Sql.cast(Sql.name(column), Scalar.TIMESTAMP);
    }

    /**
     * Returns a query that groups rows into slices by a {@code by:} column, and gives each slice's start, which is null for the rows without a time, its number of rows, and a digest of its rows in some columns. A new,
     * empty column does not change the digest.
     */
    public static String digests(Relation rows, String column, Grain grain, Schema digested) {
        String sum = "CAST(sum(CAST(md5_number_lower(concat_ws('', %s)) AS DECIMAL(20, 0))) AS VARCHAR)"
                .formatted(text(digested));

        String time = time(column, rows.schema());
        String start = grain == Grain.HOUR
                ? "to_timestamp(floor(epoch(%s) / 3600) * 3600)".formatted(time)
                : "date_trunc('%s', %s)".formatted(grain.compareTo(Grain.MONTH) < 0 ? "day" : "month", time);
        return "SELECT CASE WHEN year(%s) IS NOT NULL THEN %s END, count(*), %s FROM %s GROUP BY 1"
                .formatted(time, start, sum, rows.from());
    }

    private static String text(Schema columns) {
        return columns.columns().stream()
                .sorted(Comparator.comparing(Column::name))
                .map(each -> "%s || length(%s) || ':' || %2$s"
                        .formatted(Sql.text(each.name() + "="), Sql.cast(Sql.name(each.name()), Scalar.STRING)))
                .collect(joining(", "));
    }
}
