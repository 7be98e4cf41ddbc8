package dev.varve.run;

import dev.varve.maintain.Portion;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.table.Partition;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Relation;
import dev.varve.value.TableName;
import dev.varve.value.WrittenRows;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Computes one slice of a model, from all that it reads. */
record SliceBuilder(Blueprint blueprint, InputViews views, Workbench bench) {
    Product build(ModelPlan.Build build) {
        Model model = blueprint.model();
        Gate.Passed passed = compute(build, query(build, Map.of(), blueprint.parameters(build.slice())));
        List<Portion> portions = model.tableGrain() == Grain.WHOLE
                ? List.of(new Portion(passed.rows(), Partition.NONE))
                : Portion.of(build.slice(), List.of(passed.rows()));
        Written written = Written.of(build.slice(), build.origin(), portions, List.of());
        return new Product(
                written,
                written.rejects(passed.rejects(), List.of()),
                passed.rows().schema(),
                passed.unmet(),
                build.reason());
    }

    /** @param narrowed inputs of which the query is to see less than the receipt stands for */
    Relation query(ModelPlan.Build build, Map<TableName, Relation> narrowed, Map<String, String> parameters) {
        Map<TableName, Relation> inputs = new LinkedHashMap<>(narrowed);
        build.origin()
                .inputs()
                .forEach(stamp -> inputs.computeIfAbsent(stamp.table(), table -> views.rows(bench, stamp)));
        return views.query(bench.session(), inputs, parameters);
    }

    /** Runs the query, and holds its output to the model's rules. */
    Gate.Passed compute(ModelPlan.Build build, Relation query) {
        Model model = blueprint.model();
        WrittenRows written;
        try {
            Relation output =
                    blueprint.output(query, build.slice(), build.origin().inputs(), Instant.now());
            written = bench.write(
                    model.kind() == Model.Kind.MERGE
                            ? output.orderedBy(model.rules().key())
                            : output);
        } catch (Failure e) {
            throw new Failure(model.place().file() + ": " + e.getMessage(), e);
        }
        Gate gate = new Gate(bench, model, build.slice(), blueprint.zone());
        Gate.Passed passed = gate.expect(written);
        gate.checkKey(passed.rows());
        return passed;
    }
}
