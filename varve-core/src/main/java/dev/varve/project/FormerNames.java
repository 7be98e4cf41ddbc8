package dev.varve.project;

import dev.varve.shared.schema.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What {@code was} says of a table.
 *
 * @param columns for each of a model's columns that has a new name, the old ones, all in lower case
 */
public record FormerNames(List<TableName> tables, Map<String, List<String>> columns) {
    static final FormerNames NONE = new FormerNames(List.of(), Map.of());

    /** A source's columns have a {@code was} too, which is about headers, and is read with its other intake settings. */
    static FormerNames read(YamlValue table, boolean ofModel) {
        Map<String, List<String>> columns = new TreeMap<>();
        Set<String> claimed = new HashSet<>();
        for (YamlValue entry : ofModel ? table.get("columns").entries() : List.<YamlValue>of()) {
            if (entry.isMapping() && entry.get("was").isGiven()) {
                List<String> former = TableRules.columns(entry.get("was"), name -> name.toLowerCase(Locale.ROOT));
                if (!former.stream().allMatch(claimed::add)) {
                    throw entry.error("two columns cannot have had the same name. Keep was for one.");
                }
                columns.put(entry.name().toLowerCase(Locale.ROOT), former);
            }
        }
        return new FormerNames(
                table.get("was").items().stream()
                        .map(item -> item.as(name -> ProjectReader.checkName(TableName.parse(name))))
                        .distinct()
                        .toList(),
                columns);
    }

    /** Returns the new name for each old one, and refuses a project that still uses one of those. */
    static Map<TableName, TableName> renames(Map<TableName, TableDefinition> definitions) {
        Map<TableName, TableName> renames = new TreeMap<>();
        for (TableDefinition definition : definitions.values()) {
            for (TableName former : definition.rules().was().tables) {
                if (definitions.containsKey(former)) {
                    throw definition
                            .placeOf("was")
                            .error(
                                    "was names %s, which is still defined in %s. A renamed table leaves its old name, so remove that, or remove was."
                                            .formatted(
                                                    former,
                                                    definitions
                                                            .get(former)
                                                            .place()
                                                            .file()));
                }
                TableName other = renames.put(former, definition.name());
                if (other != null) {
                    throw definition
                            .placeOf("was")
                            .error("%s too says that it was %s. Keep was for one.".formatted(other, former));
                }
            }
        }
        for (TableDefinition reader : definitions.values()) {
            reader.references().forEach((table, line) -> {
                if (renames.containsKey(table.owner())) {
                    throw reader.place()
                            .atLine(line)
                            .error("%s is now called %s. Use the new name."
                                    .formatted(table.owner(), renames.get(table.owner())));
                }
            });
        }
        return renames;
    }
}
