package dev.varve.run;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.maintain.Portion;
import dev.varve.maintain.Reshape;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.MergeKind;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.table.DataFile;
import dev.varve.table.Partition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.WrittenRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a merge: for the changed keys alone where that gives the same rows, and otherwise in full. */
final class MergeBuilder {
    private final Blueprint blueprint;
    private final Model model;
    private final List<String> key;
    private final InputViews views;
    private final Workbench bench;
    private final SliceBuilder builder;
    private final TableSnapshot table;

    MergeBuilder(Blueprint blueprint, InputViews views, Workbench bench) {
        this.blueprint = blueprint;
        this.model = blueprint.model();
        this.key = model.rules().key();
        this.views = views;
        this.bench = bench;
        this.builder = new SliceBuilder(blueprint, views, bench);
        this.table = bench.lake().snapshot(model.name());
    }

    Product build(ModelPlan.Build build) {
        model.reads()
                .follows()
                .map(bench.lake()::snapshot)
                .filter(TableSnapshot::exists)
                .ifPresent(input -> key.stream()
                        .filter(column -> !input.schema().has(column))
                        .findFirst()
                        .ifPresent(column -> {
                            throw new Failure(
                                    "%s: the key %s must also be a column of %s, which the merge follows. Keep the input's name for it."
                                            .formatted(model.place().file(), column, input.name()));
                        }));
        Optional<Receipt> before = table.state().receipt(Slice.WHOLE).filter(receipt -> build.continues());
        return before.flatMap(receipt ->
                        model.watermark().isPresent() ? afterWatermark(build) : forChangedKeys(build, receipt))
                .orElseGet(() -> inFull(build));
    }

    private Product inFull(ModelPlan.Build build) {
        Map<String, String> parameters = watermark()
                .map(mark -> Map.of(
                        Watermark.PARAMETER,
                        mark.beginning(builder.query(build, Map.of(), Map.of(Watermark.PARAMETER, "NULL"))
                                .schema())))
                .orElse(Map.of());
        Gate.Passed passed = builder.compute(build, builder.query(build, Map.of(), parameters));
        Written written = Written.of(Slice.WHOLE, build.origin(), arrange(passed.rows()), List.of());
        return new Product(
                written,
                written.rejects(passed.rejects(), List.of()),
                passed.rows().schema(),
                passed.unmet(),
                build.reason());
    }

    private Optional<Watermark> watermark() {
        return model.watermark()
                .map(setting ->
                        new Watermark(setting, blueprint.zone(), bench.session().earliestDate()));
    }

    private Optional<Product> forChangedKeys(ModelPlan.Build build, Receipt before) {
        TableName followed = model.reads().follows().orElseThrow();
        Map<Boolean, List<InputStamp>> stamps = build.origin().inputs().stream()
                .collect(Collectors.partitioningBy(stamp -> stamp.table().equals(followed)));
        if (!stamps.getOrDefault(false, List.of()).stream()
                .allMatch(stamp -> before.input(stamp.table())
                        .filter(old -> old.digest().equals(stamp.digest()))
                        .isPresent())) {
            return Optional.empty();
        }
        return ChangedKeys.between(
                        before.input(followed).orElseThrow(),
                        stamps.getOrDefault(true, List.of()).get(0),
                        blueprint,
                        views,
                        bench)
                .flatMap(changed -> {
                    Relation query = builder.query(build, Map.of(followed, changed.rows()), Map.of());
                    // A query that changes its key's type may change its value too, and then only a full build is
                    // right.
                    boolean sameKey = key.stream()
                            .allMatch(column -> query.schema()
                                    .type(column)
                                    .equals(changed.keys().schema().type(column)));
                    return sameKey
                                    && query.schema()
                                            .data()
                                            .addsTo(table.schema().data())
                            ? Optional.of(replace(build, changed.keys(), builder.compute(build, query)))
                            : Optional.empty();
                });
    }

    /** A row from within the lookback is upserted, unless the table has a later one. */
    private Optional<Product> afterWatermark(ModelPlan.Build build) {
        Relation query = builder.query(
                build,
                Map.of(),
                Map.of(Watermark.PARAMETER, watermark().orElseThrow().after(bench, table)));
        if (!Reshape.keepsFiles(table.schema().data(), query.schema())) {
            return Optional.empty();
        }
        if (!model.rules().orderBy().isEmpty()) {
            query = new Relation(
                    "SELECT * FROM %s AS q ANTI JOIN %s AS t ON %s AND %s"
                            .formatted(
                                    query.from(),
                                    bench.scan(table, table.files()).from(),
                                    Sql.same("q", "t", key),
                                    new MergeKind(model.rules()).later("t", "q")),
                    query.schema());
        }
        Relation rows = bench.scan(bench.write(query));
        return Optional.of(replace(build, rows, builder.compute(build, rows)));
    }

    /** Puts fresh rows in the place of all stored rows of the keys. Only the files that hold such rows are written again. */
    private Product replace(ModelPlan.Build build, Relation changed, Gate.Passed fresh) {
        Schema schema = fresh.rows().schema().plus(table.schema().columns());
        Relation rows = bench.scan(fresh.rows());
        Schema keyColumns = schema.filter(name -> key.stream().anyMatch(name::equalsIgnoreCase));
        Relation keys = changed.as(keyColumns).plus(rows.as(keyColumns));
        List<WrittenRows> rejects = Stream.concat(fresh.rejects().stream(), otherRejects(keys).stream())
                .toList();
        List<DataFile> touched = filesWith(keys, rows);
        // A large file is only thinned, in one pass. Small ones are gathered with the fresh rows, so that they do not
        // pile up.
        Map<Boolean, List<DataFile>> byLarge =
                touched.stream().collect(Collectors.partitioningBy(file -> file.rows() > Workbench.ROWS_PER_FILE / 4));
        List<DataFile> small = byLarge.getOrDefault(false, List.of());
        List<Portion> portions = new ArrayList<>(byLarge.getOrDefault(true, List.of()).stream()
                .map(file -> new Portion(
                        bench.write(bench.scan(table, List.of(file))
                                .without(keys, key)
                                .as(table.definition().fileSchema())),
                        new Partition(table.definition().partitionColumns(), file.partition())))
                .toList());
        portions.addAll(arrange(
                small.isEmpty()
                        ? fresh.rows()
                        : bench.write(bench.scan(table, small)
                                .without(keys, key)
                                .as(schema)
                                .plus(rows.as(schema))
                                .orderedBy(key))));
        Set<DataFile> gone = Set.copyOf(touched);
        Written written = Written.of(
                Slice.WHOLE,
                build.origin(),
                portions,
                table.files().stream().filter(file -> !gone.contains(file)).toList());

        return new Product(written, written.rejects(rejects, List.of()), schema, fresh.unmet(), build.reason());
    }

    /** Looks first in the partitions that the fresh rows go to, and elsewhere only for keys that are not found there. */
    private List<DataFile> filesWith(Relation keys, Relation fresh) {
        Set<Map<String, String>> partitions = bench
                .partitions(fresh, table.definition().partitionColumns())
                .stream()
                .map(Partition::values)
                .collect(toSet());
        Map<Boolean, List<DataFile>> files = table.files().stream()
                .collect(Collectors.partitioningBy(file -> partitions.contains(file.partition())));
        List<DataFile> near =
                bench.filesWith(table, files.getOrDefault(true, List.of()), rows -> rows.matching(keys, key));
        List<DataFile> others = files.getOrDefault(false, List.of());
        Relation unfound = keys.without(bench.scan(table, near), key);
        if (others.isEmpty()
                || bench.session()
                        .query("SELECT 1 FROM " + unfound.from() + " LIMIT 1")
                        .isEmpty()) {
            return near;
        }
        return Stream.concat(
                        near.stream(), bench.filesWith(table, others, rows -> rows.matching(unfound, key)).stream())
                .toList();
    }

    /** The quarantined rows of the keys that did not change. Their key is read back from their JSON text. */
    private Optional<WrittenRows> otherRejects(Relation keys) {
        TableSnapshot rejects = bench.lake().snapshot(model.name().rejects());
        if (rejects.files().isEmpty()) {
            return Optional.empty();
        }
        String same = keys.schema().names().stream()
                .map(name -> bench.session().jsonField("r.raw", name) + " IS NOT DISTINCT FROM "
                        + bench.session().jsonField("k.raw", name))
                .collect(joining(" AND "));
        return Optional.of(bench.write(new Relation(
                "SELECT * FROM %s AS r ANTI JOIN (SELECT %s AS raw FROM %s) AS k ON %s"
                        .formatted(
                                bench.scan(rejects, rejects.files()).from(),
                                Gate.json(keys.schema()),
                                keys.from(),
                                same),
                SystemColumns.REJECTS)));
    }

    private List<Portion> arrange(WrittenRows rows) {
        return bench.arrange(rows, rows.schema().spell(model.partitionBy()), key);
    }
}
