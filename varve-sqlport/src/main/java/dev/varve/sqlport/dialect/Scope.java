package dev.varve.sqlport.dialect;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.value.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What the names in one SELECT mean, by PostgreSQL's rules. The translation names every column by an alias of its own, so DuckDB's rules never decide.
 *
 * @param tables what may stand before a dot
 * @param columns those that a star gives, and that a name without a table may mean
 * @param withQueries the CTEs by their names
 */
record Scope(Optional<Scope> outer, List<Table> tables, List<Column> columns, Map<String, Select> withQueries) {
    static final Scope EMPTY = new Scope(Optional.empty(), List.of(), List.of(), Map.of());

    record Column(String name, Expression value) {}

    /** @param name the alias, or the parts of the name as it is written */
    record Table(List<String> name, List<Column> columns) {}

    Scope inner(List<Table> own, List<Column> all) {
        return new Scope(Optional.of(this), own, all, withQueries);
    }

    Scope with(String name, Select query) {
        Map<String, Select> all = new HashMap<>(withQueries);
        all.put(name, query);
        return new Scope(outer, tables, columns, all);
    }

    Expression column(List<String> name) {
        String last = name.get(name.size() - 1);
        // A lake does not tell names apart by their case, so a column such as Revenue needs no quotes where nothing has
        // the name as it is written.
        Optional<Column> found = name.size() == 1
                ? find(last::equals).or(() -> find(last::equalsIgnoreCase))
                : inAnyCase(table(name.subList(0, name.size() - 1)).columns, last);
        return found.orElseThrow(() -> new UserError(
                        SqlState.UNDEFINED_COLUMN,
                        "There is no column " + String.join(".", name) + "."
                                + Words.suggest(
                                        last, columns.stream().map(Column::name).toList())))
                .value;
    }

    private Optional<Column> find(Predicate<String> name) {
        return among(columns, name).or(() -> outer.flatMap(scope -> scope.find(name)));
    }

    static Optional<Column> inAnyCase(List<Column> columns, String name) {
        return among(columns, name::equals).or(() -> among(columns, name::equalsIgnoreCase));
    }

    static Optional<Column> among(List<Column> columns, Predicate<String> name) {
        List<Column> found = columns.stream()
                .filter(column -> name.test(column.name))
                .distinct()
                .toList();
        if (found.size() > 1) {
            throw new UserError(
                    SqlState.AMBIGUOUS_COLUMN, "Several columns are called " + found.get(0).name + ". Name its table.");
        }
        return found.stream().findFirst();
    }

    Table table(List<String> name) {
        return table(name, String::equals)
                .or(() -> table(name, String::equalsIgnoreCase))
                .orElseThrow(() -> new UserError(
                        SqlState.UNDEFINED_TABLE,
                        "The FROM clause has nothing called " + String.join(".", name) + "."));
    }

    private Optional<Table> table(List<String> name, BiPredicate<String, String> same) {
        List<Table> found = tables.stream()
                .filter(table -> IntStream.rangeClosed(1, Math.min(name.size(), table.name.size()))
                        .allMatch(back ->
                                same.test(table.name.get(table.name.size() - back), name.get(name.size() - back))))
                .toList();
        if (found.size() > 1) {
            throw new UserError(
                    SqlState.UNDEFINED_TABLE,
                    "The FROM clause has several things called " + String.join(".", name) + ".");
        }
        return found.stream().findFirst().or(() -> outer.flatMap(scope -> scope.table(name, same)));
    }
}
