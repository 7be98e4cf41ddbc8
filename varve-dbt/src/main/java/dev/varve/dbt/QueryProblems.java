package dev.varve.dbt;

import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds why Varve could not read a query. */
final class QueryProblems {
    private QueryProblems() {}

    /** Returns the cause as a clause. */
    static Optional<String> of(String query, SqlParser parser, Tables tables) {
        SqlText sql = new SqlText(query);
        QueryOutline outline = parser.outline(sql);
        if (outline instanceof QueryOutline.Invalid invalid) {
            return Optional.of("DuckDB cannot parse it (%s)".formatted(invalid.message()));
        }
        QueryOutline.Select select = (QueryOutline.Select) outline;
        return Stream.of(
                        select.outsideReads().stream()
                                .map(read -> "it reads through %s, and not from a source".formatted(read.name())),
                        select.tables().stream()
                                .filter(table -> tables.named(table.name()).isEmpty())
                                .map(table -> "it reads %s, of which dbt knows nothing".formatted(table.name())),
                        sql.parameters().stream().map(parameter -> "it has the parameter " + parameter.text()))
                .flatMap(some -> some)
                .findFirst();
    }
}
