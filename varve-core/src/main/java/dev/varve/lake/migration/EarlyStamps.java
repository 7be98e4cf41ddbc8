package dev.varve.lake.migration;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.GroupDigests;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.UsedColumns;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds to a model's recipes and input stamps what earlier releases did not record, so that no slice becomes stale for the lack of it. */
final class EarlyStamps {
    private EarlyStamps() {}

    /** Format 1 did not note which columns a recipe uses. Only a model that has not been edited since can tell. For any other, all columns count. */
    static TableSnapshot addUsedColumns(TableSnapshot table, Project project) {
        List<Recipe> lacking = table.state().recipes().values().stream()
                .filter(recipe -> !recipe.details().has(Recipe.USES))
                .toList();
        if (lacking.isEmpty()) {
            return table;
        }
        return project.model(table.name())
                .map(model -> ResolvedModel.of(project, model).recipe())
                .map(today -> table.edited(update -> lacking.stream()
                        .filter(recipe -> recipe.hash().equals(today.hash()))
                        .forEach(recipe -> update.addRecipe(new Recipe(
                                recipe.hash(),
                                recipe.parts(),
                                recipe.details()
                                        .<ObjectNode>deepCopy()
                                        .set(Recipe.USES, today.details().path(Recipe.USES)))))))
                .orElse(table);
    }

    /** Up to format 2, an event that was sent again counted twice, whatever its key. Such a stamp gets the key that its recipe has, as one that was not applied. */
    static TableSnapshot addEventKeys(TableSnapshot table) {
        Map<String, Map<TableName, InputStamp.EventKey>> keys = new HashMap<>();
        return withStamps(table, (recipe, slice, stamp) -> {
            InputStamp.EventKey key = stamp.eventKey().isPresent()
                    ? null
                    : keys.computeIfAbsent(recipe.hash(), any -> eventKeys(recipe))
                            .get(stamp.table());
            return key == null ? stamp : stamp.withEventKey(key);
        });
    }

    private static Map<TableName, InputStamp.EventKey> eventKeys(Recipe recipe) {
        return RecipeCodec.inputs(recipe).stream()
                .filter(input -> input.eventKey().isPresent())
                .collect(toMap(
                        Input::table,
                        input -> new InputStamp.EventKey(
                                input.rules().key(), input.rules().key().isEmpty())));
    }

    /**
     * For a {@code by} read, format 1 took a digest of all columns. Where that still holds, it gives way to one of the used columns. Where the input
     * cannot be read now, the stamps are left for a later command.
     */
    static TableSnapshot narrowGroupDigests(TableSnapshot table, GroupDigests digests) {
        Map<List<Object>, Map<String, String>> narrowed = new HashMap<>();
        try {
            return withStamps(table, (recipe, slice, stamp) -> {
                if (stamp.window().mode() != Window.Mode.BY
                        || stamp.pin().isPresent()
                        || stamp.readNothing()
                        || stamp.content().startsWith(GroupDigests.PREFIX)) {
                    return stamp;
                }
                String ofAll = GroupDigests.PREFIX + stamp.content();
                return stamp.movedTo(
                        stamp.tableVersion(),
                        narrowed.computeIfAbsent(
                                        List.of(recipe.hash(), stamp.table()),
                                        any -> narrowed(RecipeCodec.read(table.name(), recipe), stamp.table(), digests))
                                .getOrDefault(slice + ofAll, ofAll));
            });
        } catch (Failure e) {
            return table;
        }
    }

    /** Returns each slice's digest of the used columns, by the slice and its digest of all. */
    private static Map<String, String> narrowed(ResolvedModel model, TableName table, GroupDigests digests) {
        Input input = model.input(table);
        Map<Slice, String> ofAll =
                digests.of(model, input.using(UsedColumns.EVERYTHING)).bySlice();
        return digests.of(model, input).bySlice().entrySet().stream()
                .collect(toMap(used -> used.getKey() + ofAll.getOrDefault(used.getKey(), ""), Map.Entry::getValue));
    }

    private interface StampChange {
        InputStamp apply(Recipe recipe, Slice slice, InputStamp stamp);
    }

    private static TableSnapshot withStamps(TableSnapshot table, StampChange change) {
        List<Receipt> changed = new ArrayList<>();
        for (Receipt receipt : table.state().receipts().values()) {
            List<InputStamp> stamps = new ArrayList<>(receipt.inputs());
            stamps.replaceAll(stamp -> change.apply(table.state().recipeOf(receipt), receipt.slice(), stamp));
            if (!stamps.equals(receipt.inputs())) {
                changed.add(receipt.withComputations(origin -> origin.reading(stamps, origin.previous())));
            }
        }
        return changed.isEmpty() ? table : table.edited(update -> changed.forEach(update::put));
    }
}
