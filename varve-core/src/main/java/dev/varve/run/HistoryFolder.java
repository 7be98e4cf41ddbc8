package dev.varve.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.engine.Split;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Reshape;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Stretches;
import dev.varve.project.Model;
import dev.varve.table.DataFile;
import dev.varve.table.Partition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns changes to the slices of an scd2 into a change to its stretches. */
record HistoryFolder(Workbench bench, Blueprint blueprint, TableSnapshot table) {
    /** @param drops these include {@link Slice#WHOLE} if nothing of the stored table stays */
    Revision fold(List<Product> products, List<Slice> drops) {
        Model model = blueprint.model();
        Set<Slice> rebuilt = products.stream().map(Product::slice).collect(toSet());
        List<Slice> before = table.state().slices().stream()
                .filter(slice -> !slice.isWhole())
                .toList();
        boolean fromNothing = before.stream().allMatch(slice -> rebuilt.contains(slice) || drops.contains(slice));
        Stretches stretches = new Stretches(
                model,
                fromNothing ? List.of() : before,
                rebuilt,
                drops.stream().filter(slice -> !rebuilt.contains(slice)).toList());
        List<Written> rejects = products.stream().map(Product::rejects).toList();
        if (stretches.leavesNothing()) {
            return new Revision(
                    "BUILD",
                    table.schema(),
                    List.of(),
                    rejects,
                    Stream.concat(drops.stream(), Stream.of(Slice.WHOLE)).toList());
        }
        List<DataFile> stored = fromNothing ? List.of() : table.files();
        Schema wanted = products.isEmpty()
                ? table.schema()
                : Product.columns(products)
                        .data()
                        .plus(Stretches.columns(model.grain()))
                        .plus(List.of(SystemColumns.INSERTED_AT));
        Schema schema = new Reshape(bench, table, Map.of()).schema(wanted, stored, List.of());
        Stream<Written> receipts =
                products.stream().map(product -> new Written(product.rows().receipt(), List.of(), List.of()));
        return new Revision(
                "BUILD",
                schema,
                Stream.concat(receipts, Stream.of(whole(stretches, stored, products, schema)))
                        .toList(),
                rejects,
                drops);
    }

    private Written whole(Stretches stretches, List<DataFile> stored, List<Product> products, Schema schema) {
        Map<Boolean, List<DataFile>> byUntouched = stored.stream()
                .collect(Collectors.partitioningBy(file -> file.maxWithoutNulls(Stretches.TO)
                        .filter(stretches::leavesAlone)
                        .isPresent()));
        Map<Slice, Relation> built = new TreeMap<>();
        products.forEach(product -> built.put(
                product.slice(),
                bench.scan(product.rows().portions().get(0).written()).as(schema)));
        Relation touched = stored.isEmpty()
                ? new Relation(Sql.nothing(schema), schema)
                : bench.scan(table, byUntouched.getOrDefault(false, List.of())).as(schema);
        // Closed stretches go to files of their own, which an ordinary night neither reads nor writes again.
        List<Portion> portions = bench
                .session()
                .writeParts(
                        stretches.fold(touched, built, blueprint.model().rules().key()),
                        schema,
                        Split.by(Stretches.TO + " IS NULL"),
                        bench.scratch())
                .values()
                .stream()
                .map(file -> new Portion(file, Partition.NONE))
                .toList();
        return Written.of(
                Slice.WHOLE,
                new Receipt.Computed(blueprint.recipe().hash(), List.of(), false),
                portions,
                byUntouched.getOrDefault(true, List.of()));
    }
}
