package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * The path to a column, or to a field or item within one.
 *
 * @param steps SQL expressions that lead there, each over the result {@code v} of the one before
 */
record ColumnPath(String column, String label, List<String> steps) {
    static ColumnPath of(String column) {
        return new ColumnPath(column, column, List.of(Sql.name(column)));
    }

    ColumnPath field(String name) {
        return then("." + name, "v." + Sql.name(name));
    }

    ColumnPath then(String suffix, String step) {
        return new ColumnPath(
                column,
                label + suffix,
                Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    @Override
    public String toString() {
        return label;
    }
}
