package dev.varve.lake.table;

import dev.varve.shared.time.Slice;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What {@code load} remembers of a free table. It is kept in the table's properties, since domain metadata would shut out the writers that
 * lack that feature, as delta-rs does.
 */
final class LoadNotes {
    private static final String PREFIX = "varve.load.";
    private static final Map<String, String> PROPERTIES =
            Map.of(DomainMetadata.COLUMNS, PREFIX + "columns", DomainMetadata.SLICE + Slice.WHOLE, PREFIX + "files");

    private LoadNotes() {}

    /** Returns a table's domains together with its notes, each under the domain that a source would have for it. */
    static Map<String, String> read(TableMetadata metadata, Map<String, String> domains) {
        if (domains.containsKey(DomainMetadata.GENERATION)) {
            return domains;
        }
        Map<String, String> all = new LinkedHashMap<>(domains);
        PROPERTIES.forEach((domain, property) ->
                Optional.ofNullable(metadata.properties().get(property)).ifPresent(text -> all.put(domain, text)));
        return all;
    }

    /** Takes the notes out of a free table's domains, and returns the metadata that holds them. */
    static TableMetadata move(Map<String, String> domains, TableMetadata metadata) {
        Map<String, String> properties = without(metadata.properties());
        if (!domains.containsKey(DomainMetadata.GENERATION)) {
            PROPERTIES.forEach((domain, property) ->
                    Optional.ofNullable(domains.remove(domain)).ifPresent(text -> properties.put(property, text)));
        }
        return new TableMetadata(
                metadata.schema(),
                metadata.partitionColumns(),
                properties,
                metadata.description(),
                metadata.comments());
    }

    static Map<String, String> without(Map<String, String> properties) {
        Map<String, String> others = new TreeMap<>(properties);
        others.keySet().removeAll(PROPERTIES.values());
        return others;
    }
}
