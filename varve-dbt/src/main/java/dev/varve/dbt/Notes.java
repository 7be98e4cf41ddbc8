package dev.varve.dbt;

import dev.varve.spi.Importer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What an import tells a person to look at, with each table's reasons together. */
final class Notes {
    private final Map<String, Set<String>> byName = new LinkedHashMap<>();

    void add(Node node, String reason) {
        add(node.name(), reason);
    }

    void add(String name, String reason) {
        byName.computeIfAbsent(name, any -> new LinkedHashSet<>()).add(reason);
    }

    void forget(Node node) {
        byName.remove(node.name());
    }

    List<Importer.Note> list() {
        return byName.entrySet().stream()
                .map(entry -> new Importer.Note(entry.getKey(), String.join(" ", entry.getValue())))
                .toList();
    }
}
