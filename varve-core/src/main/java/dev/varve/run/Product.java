package dev.varve.run;

import dev.varve.project.Expectation;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A slice that has been loaded or built, and awaits its commit.
 *
 * @param schema its columns, less {@code _slice}
 * @param unmet for each expectation, how many rows did not meet it
 */
record Product(Written rows, Written rejects, Schema schema, Map<Expectation, Long> unmet, String reason) {
    Slice slice() {
        return rows.slice();
    }

    Journal.Counts counts() {
        return new Journal.Counts(rows.receipt().rows(), rejects.receipt().rows());
    }

    /** The columns of all the products. Where they disagree on a type, the newest slice decides. */
    static Schema columns(List<Product> products) {
        Schema columns = Schema.EMPTY;
        for (Schema schema : products.stream()
                .sorted(Comparator.comparing(Product::slice).reversed())
                .map(Product::schema)
                .distinct()
                .toList()) {
            columns = columns.plus(schema.columns());
        }
        return columns;
    }

    void discard() {
        rows.discard();
        rejects.discard();
    }
}
