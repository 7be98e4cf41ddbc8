package dev.varve.pipeline.build;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.QueryWarnings;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Warns of columns that a query's author expects and will not get. Each warning is given once: by the run that first builds the recipe, or
 * that first reads an input's new recipe.
 *
 * @param before the model's table as the run found it
 */
record ColumnWarnings(ResolvedModel resolved, TableState before, InputViews views, QueryContext context) {
    List<String> of(List<ModelPlan.Build> builds) {
        boolean isNew = !before.wasBuiltBy(resolved.recipe());
        List<String> warnings = new ArrayList<>();
        QueryWarnings ofQuery = new QueryWarnings(
                resolved, input -> context.catalog().snapshot(input).schema());
        if (isNew && ofQuery.needsOutput()) {
            warnings.addAll(ofQuery.ofOutput(output(builds.get(0))));
        }
        for (Input input : resolved.inputs()) {
            TableSnapshot table = context.catalog().snapshot(input.table());
            if (table.state().recipes().size() > 1 && (isNew || hasNewRecipe(table.state()))) {
                warnings.addAll(missingColumns(table, builds));
            }
        }
        return warnings;
    }

    private Schema output(ModelPlan.Build build) {
        Map<String, String> parameters = new HashMap<>(resolved.parameters(build.slice()));
        parameters.put(WatermarkValue.PARAMETER, "NULL");
        return new SliceQuery(resolved, views, context, stamp -> Optional.empty())
                .bind(build, Map.of(), parameters)
                .schema();
    }

    /** Returns whether the input has a recipe that none of its slices had when the model last read it. */
    private boolean hasNewRecipe(TableState input) {
        long lastRead = before.receipts().values().stream()
                .flatMap(receipt -> receipt.input(input.name()).stream())
                .mapToLong(InputStamp::tableVersion)
                .max()
                .orElse(-1);
        return byRecipe(input).values().stream()
                .anyMatch(receipts -> receipts.stream().allMatch(receipt -> receipt.version() > lastRead));
    }

    private static Map<String, List<Receipt>> byRecipe(TableState table) {
        Map<String, String> editions =
                table.recipes().values().stream().collect(toMap(Recipe::hash, Recipe::undatedHash));
        return table.receipts().values().stream()
                .filter(receipt ->
                        !receipt.slice().isWhole() && receipt.recipe().isPresent())
                .collect(groupingBy(
                        receipt -> requireNonNull(editions.get(receipt.recipe().orElseThrow()))));
    }

    private List<String> missingColumns(TableSnapshot input, List<ModelPlan.Build> builds) {
        Schema output = context.catalog().snapshot(resolved.name()).schema();
        Map<String, List<Receipt>> byRecipe = byRecipe(input.state());
        Set<Slice> read = builds.stream()
                .flatMap(build -> build.origin().inputs().stream())
                .filter(stamp -> stamp.table().equals(input.name()))
                .flatMap(stamp -> views.read(stamp).slices().stream())
                .collect(toSet());
        List<String> warnings = new ArrayList<>();
        for (String column : input.schema().data().names()) {
            if ((!resolved.names().contains(column.toLowerCase(Locale.ROOT)) && !output.has(column))
                    || !resolved.input(input.name()).used().byQuery(column)) {
                continue;
            }
            Map<Boolean, List<List<Receipt>>> byGiven = byRecipe.values().stream()
                    .collect(Collectors.partitioningBy(receipts -> gives(input, receipts, column)));
            List<Slice> lacking = byGiven.getOrDefault(false, List.of()).stream()
                    .flatMap(List::stream)
                    .filter(receipt ->
                            receipt.rows() > 0 && (read.contains(receipt.slice()) || read.contains(Slice.WHOLE)))
                    .map(Receipt::slice)
                    .toList();
            if (!lacking.isEmpty() && !byGiven.getOrDefault(true, List.of()).isEmpty()) {
                warnings.add(describe(input.state(), column, lacking));
            }
        }
        return warnings;
    }

    /** Returns whether the slices of one recipe have values in a column. An scd2's slices share their files, so there only the recipe's text can tell. */
    private boolean gives(TableSnapshot input, List<Receipt> ofOneRecipe, String column) {
        if (input.schema().has(SystemColumns.SLICE)) {
            return context.hasValues(
                    input, input.files(ofOneRecipe.stream().map(Receipt::slice).toList()), column);
        }
        Recipe recipe = input.state().recipeOf(ofOneRecipe.get(0));
        return recipe.parts().containsKey(Recipe.CODE)
                ? recipe.text().toLowerCase(Locale.ROOT).contains(column.toLowerCase(Locale.ROOT))
                : recipe.sql().anyMatch(part -> part.names().contains(column.toLowerCase(Locale.ROOT)));
    }

    private String describe(TableState input, String column, List<Slice> lacking) {
        Receipt newest = input.stored()
                .filter(receipt -> !receipt.slice().isWhole())
                .max(Comparator.comparing(Receipt::version))
                .orElseThrow();
        String slices = Slice.fold(lacking);
        if (lacking.stream()
                .anyMatch(slice -> input.receipt(slice).orElseThrow().recipe().equals(newest.recipe()))) {
            return "%s uses %s, which the query of %s no longer gives, so it is null for %s. Only older, %s slices still have it."
                    .formatted(
                            resolved.name(),
                            column,
                            input.name(),
                            slices,
                            input.closed().isPresent() ? "closed" : "frozen");
        }
        if (lacking.stream().anyMatch(input::isClosed)) {
            return "%s uses %s, which is null for %s: those slices of %s are closed, and were built without it. Fill it in the query, or reopen them."
                    .formatted(resolved.name(), column, slices, input.name());
        }
        return "%s uses %s, which is null for %s: those slices of %s are %s, and were built without it. Fill it in the query, or rebuild them with --force."
                .formatted(
                        resolved.name(),
                        column,
                        slices,
                        input.name(),
                        input.settings().freezeAfter().isPresent() ? "frozen" : "not rebuilt");
    }
}
