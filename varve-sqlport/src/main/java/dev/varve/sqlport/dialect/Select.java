package dev.varve.sqlport.dialect;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.types.Parameters;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A query in DuckDB's SQL, whose columns are called c1, c2 and so on.
 *
 * @param columns with PostgreSQL's names. A literal among them may still lack a type, which a UNION then gives it
 */
record Select(String sql, List<Scope.Column> columns) {
    Select {
        if (sql.length() > Parameters.LONGEST_QUERY) {
            throw Parameters.tooLong();
        }
    }

    static String list(List<Expression> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).sql() + " AS c" + (i + 1))
                .collect(joining(", "));
    }

    /** Returns its columns as a query reads them that has it under an alias. */
    List<Scope.Column> under(String alias) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Scope.Column(
                        columns.get(i).name(),
                        Expression.raw(Casts.known(columns.get(i).value()).type(), alias + ".c" + (i + 1))))
                .toList();
    }

    /** As {@link #under}, but a literal without a type stays one. */
    List<Expression> valuesUnder(String alias) {
        List<Scope.Column> read = under(alias);
        return IntStream.range(0, columns.size())
                .mapToObj(i -> (columns.get(i).value().type().isUnknown() ? columns : read)
                        .get(i)
                        .value())
                .toList();
    }

    /** Returns it with other names for its first columns. */
    Select naming(List<String> names) {
        return new Select(sql, renamed(columns, names));
    }

    static List<Scope.Column> renamed(List<Scope.Column> columns, List<String> names) {
        if (names.size() > columns.size()) {
            throw new UserError(SqlState.SYNTAX_ERROR, "An alias names more columns than there are.");
        }
        return IntStream.range(0, columns.size())
                .mapToObj(i -> i < names.size()
                        ? new Scope.Column(names.get(i), columns.get(i).value())
                        : columns.get(i))
                .toList();
    }
}
