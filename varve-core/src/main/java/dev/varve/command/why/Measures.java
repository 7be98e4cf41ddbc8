package dev.varve.command.why;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.engine.Row;
import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.lake.engine.duckdb.QueryReach;
import dev.varve.lake.workspace.Services;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The figures that a question asks for, and the query that gives them. */
final class Measures {
    private static final int MOST_GROUPS = 10_000;
    private static final Duration TO_PARSE = Duration.ofSeconds(10);

    /** A sum of doubles differs in its last digits with the order of its rows. */
    private static final MathContext OF_DOUBLES = new MathContext(13);

    /** @param group the value of the {@code --by} column, as text where its type has changed */
    record Figure(String measure, Optional<Object> group) {}

    /** @param isExact false for a floating-point number */
    record Value(BigDecimal number, boolean isExact) {}

    private final Question question;
    private final Map<String, String> sql = new LinkedHashMap<>();
    private final Optional<String> by;

    /** The groups by their text, in the order in which they were met. */
    private final Map<Optional<String>, Optional<Object>> groups = new LinkedHashMap<>();

    private boolean hasMetRows;

    /** @param sides the table's columns, before and after */
    Measures(Question question, List<Schema> sides, List<String> key) {
        Schema all = sides.get(1).plus(sides.get(0).columns());
        this.question = question;
        this.by = question.by()
                .map(column -> all.column(column)
                        .orElseThrow(() -> new UserError("--by takes a column, and %s has no %s.%s"
                                .formatted(question.table(), column, Words.suggestOrList(column, all.names()))))
                        .name());
        question.measures().forEach(measure -> sql.put(measure, Sql.group(measure)));
        if (sql.isEmpty()) {
            all.data().names().stream()
                    .filter(name -> Stream.concat(key.stream(), by.stream()).noneMatch(name::equalsIgnoreCase))
                    .filter(name -> sides.stream()
                            .flatMap(side -> side.type(name).stream())
                            .allMatch(Measures::isNumber))
                    .forEach(name -> sql.put("sum(" + name + ")", "sum(" + Sql.name(name) + ")"));
            sql.put("count(*)", "count(*)");
        }
    }

    private static boolean isNumber(ColumnType type) {
        return type instanceof ColumnType.Decimal
                || Set.<ColumnType>of(
                                Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG, Scalar.FLOAT, Scalar.DOUBLE)
                        .contains(type);
    }

    /** Refuses SQL that reaches beyond the table's rows. Any other table would be read as it is now, in every step. */
    @SuppressWarnings("try")
    void requireExpressions(Services services, ZoneId zone) {
        if (question.measures().isEmpty() && question.where().isEmpty()) {
            return;
        }
        ConfinedSession confined = services.confine(zone, TO_PARSE, true);
        try (EngineSession session = confined.session()) {
            QueryReach reach = confined.reach(new SqlText(select("(SELECT 1)")));
            if (!reach.tables().isEmpty() || !reach.forbidden().isEmpty()) {
                throw new UserError("--measure and --where can use only the columns of %s, and no other table or file."
                        .formatted(question.table()));
            }
        } catch (QueryFailure e) {
            throw wrong(e);
        }
    }

    UserError wrong(Failure cause) {
        String message = Failure.messageOf(cause);
        return new UserError(
                message.contains("GROUP BY")
                        ? "--measure takes an aggregate, such as sum(revenue) or count(distinct id)."
                        : (question.where().isEmpty()
                                        ? "--measure"
                                        : question.measures().isEmpty() ? "--where" : "--measure or --where")
                                + " is wrong: " + message
                                + (message.contains("\"as\"")
                                        ? " A measure takes no name."
                                        : message.contains("parameters")
                                                ? " Write a variable's value in its place."
                                                : ""),
                cause);
    }

    private String select(String rows) {
        List<String> measures = List.copyOf(sql.values());
        return """
                SELECT %s AS "v$group", count(*) AS "v$rows", %s FROM %s AS %s WHERE %s %s""".formatted(
                        by.map(Sql::name).orElse("false"),
                        IntStream.range(0, measures.size())
                                .mapToObj(at -> measures.get(at) + " AS " + Sql.name("v$" + at))
                                .collect(Collectors.joining(", ")),
                        rows,
                        Sql.name(question.table().table()),
                        question.where().map(Sql::group).orElse("true"),
                        by.map(column -> "GROUP BY 1 ORDER BY 1 LIMIT " + (MOST_GROUPS + 1))
                                .orElse(""));
    }

    /** Returns each figure that is not null, nor infinite. */
    Map<Figure, Value> of(Relation rows, EngineSession session) {
        Relation query = session.prepare(select(rows.from()));
        List<String> names = List.copyOf(sql.keySet());
        for (int at = 0; at < names.size(); at++) {
            ColumnType type = query.schema().columns().get(2 + at).type();
            if (!isNumber(type)) {
                throw new UserError(
                        "--measure must give a number, and %s gives a %s. For several figures, repeat --measure."
                                .formatted(names.get(at), type));
            }
        }
        Map<Figure, Value> figures = new HashMap<>();
        for (Row row : session.query(query.select())) {
            hasMetRows |= row.number(1) > 0;
            Optional<Object> value = Optional.ofNullable(row.values().get(0)).filter(any -> by.isPresent());
            Optional<Object> group = groups.computeIfAbsent(value.map(Measures::text), any -> value);
            for (int at = 0; at < names.size(); at++) {
                Figure figure = new Figure(names.get(at), group);
                value(row.values().get(2 + at)).ifPresent(number -> figures.put(figure, number));
            }
        }
        if (groups.size() > MOST_GROUPS) {
            throw new UserError(
                    "%s has more than %s values. Choose some with --where, or list the changed rows with varve diff."
                            .formatted(by.orElseThrow(), MOST_GROUPS));
        }
        return figures;
    }

    /** One number is one group, whatever type it has on each side. */
    private static String text(Object group) {
        return value(group)
                .map(number -> number.number.stripTrailingZeros().toPlainString())
                .orElseGet(() -> ValueText.text(group));
    }

    private static Optional<Value> value(@Nullable Object cell) {
        if (cell instanceof Double number) {
            return Double.isFinite(number)
                    ? Optional.of(new Value(BigDecimal.valueOf(number).round(OF_DOUBLES), false))
                    : Optional.empty();
        }
        return cell instanceof Number number
                ? Optional.of(new Value(new BigDecimal(number.toString()), true))
                : Optional.empty();
    }

    boolean hasMetRows() {
        return hasMetRows;
    }

    /** All that any step has had. */
    List<Figure> figures() {
        return groups.values().stream()
                .flatMap(group -> sql.keySet().stream().map(measure -> new Figure(measure, group)))
                .toList();
    }
}
