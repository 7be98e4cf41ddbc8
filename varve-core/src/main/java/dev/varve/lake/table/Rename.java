package dev.varve.lake.table;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A table's new name, as the receipts of a table that reads it, or of the table itself, have to follow it. */
public record Rename(TableName from, TableName to) {
    /** Returns the renames that a table's log has recorded after a version, oldest first. */
    public static List<Rename> since(long version, TableSnapshot table) {
        return table.domain(DomainMetadata.RENAMES).stream()
                .flatMap(json -> json.path("renames").valueStream())
                .filter(entry -> entry.path("version").asLong() > version)
                .map(entry -> new Rename(
                        TableName.parse(entry.path("from").asText()),
                        TableName.parse(entry.path("to").asText())))
                .toList();
    }

    /** Returns the names that a table has had before. */
    public static Set<TableName> formerNames(TableSnapshot table) {
        Set<TableName> names = new TreeSet<>(Set.of(table.name()));
        List<Rename> all = since(-1, table);
        for (int i = all.size() - 1; i >= 0; i--) {
            if (names.contains(all.get(i).to)) {
                names.add(all.get(i).from);
            }
        }
        names.remove(table.name());
        return names;
    }

    /** Returns the new name for each column that the table has lost by a rename. */
    public static Map<String, String> ofColumns(TableSnapshot table) {
        Map<String, String> names = new TreeMap<>();
        table.domain(DomainMetadata.RENAMES).ifPresent(json -> names.putAll(Json.texts(json.path("columns"))));
        names.entrySet()
                .removeIf(name ->
                        table.schema().has(name.getKey()) || !table.schema().has(name.getValue()));
        return names;
    }

    static String write(TableSnapshot base, List<Rename> more) {
        ObjectNode json = (ObjectNode) base.domain(DomainMetadata.RENAMES).orElse(StoredFormat.envelope());
        more.forEach(rename -> json.withArrayProperty("renames")
                .addObject()
                .put("from", rename.from.toString())
                .put("to", rename.to.toString())
                .put("version", base.version() + 1));
        return json.toString();
    }

    private TableName of(TableName table) {
        return table.equals(from) ? to : table;
    }

    /** Returns whether a table's bookkeeping has the old name, outside its recipes. */
    public boolean concerns(TableSnapshot table) {
        return table.ancestors().contains(from)
                || table.state().receipts().values().stream()
                        .flatMap(receipt -> Stream.concat(
                                receipt.previous().stream(),
                                receipt.checked().stream().flatMap(used -> used.inputs().stream())))
                        .anyMatch(stamp -> stamp.table().equals(from));
    }

    /** Returns a version with the new name in its stamps and its ancestors, and with the recipes that the function gives for its own. */
    public TableSnapshot applyTo(TableSnapshot table, UnaryOperator<Recipe> recipes) {
        return table.edited(update -> {
            update.keepRecipes(Set.of());
            Map<String, String> hashes = new HashMap<>();
            table.state().recipes().forEach((hash, stored) -> {
                Recipe recipe = recipes.apply(stored);
                hashes.put(hash, recipe.hash());
                update.domains().put(DomainMetadata.RECIPE + recipe.hash(), DomainMetadata.write(recipe));
            });
            table.state()
                    .changedReceipts(receipt -> receipt.withComputations(origin -> of(origin, hashes)))
                    .forEach(update::put);
            update.domains()
                    .computeIfPresent(
                            DomainMetadata.ANCESTORS,
                            (domain, text) -> DomainMetadata.ancestors(
                                    table.ancestors().stream().map(this::of)));
        });
    }

    private Receipt.Computed of(Receipt.Computed origin, Map<String, String> hashes) {
        return new Receipt.Computed(
                hashes.getOrDefault(origin.recipe(), origin.recipe()),
                origin.inputs().stream()
                        .map(this::of)
                        .sorted(Comparator.comparing(InputStamp::table))
                        .toList(),
                origin.requested(),
                origin.previous().map(this::of),
                origin.spills(),
                origin.unordered());
    }

    private InputStamp of(InputStamp stamp) {
        return stamp.of(of(stamp.table()));
    }

    @Override
    public String toString() {
        return from + " to " + to;
    }
}
