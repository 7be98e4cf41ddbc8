package dev.varve.ingest.typing;

import dev.varve.value.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * A place in a row: a column, or something within one.
 *
 * @param steps SQL expressions that lead there, each over the result {@code v} of the one before
 */
record Spot(String column, String label, List<String> steps) {
    static Spot of(String column) {
        return new Spot(column, column, List.of(Sql.name(column)));
    }

    Spot field(String name) {
        return then("." + name, "v." + Sql.name(name));
    }

    Spot then(String suffix, String step) {
        return new Spot(
                column,
                label + suffix,
                Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    @Override
    public String toString() {
        return label;
    }
}
