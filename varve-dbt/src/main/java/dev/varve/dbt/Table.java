package dev.varve.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/** A source or a model, while its settings are being gathered. */
final class Table {
    Node node;
    final TableName name;
    final ObjectNode settings = Json.object();

    /** What its query reads. */
    final Set<Table> inputs = new LinkedHashSet<>();

    /** What only its checks read. */
    final Set<Table> lookups = new LinkedHashSet<>();

    /** Empty for a source. */
    String sql = "";

    /** Whether a snapshot is built from it, so that it has to keep each day's rows. */
    boolean keepsDays;

    Table(Node node, TableName name) {
        this.node = node;
        this.name = name;
    }

    boolean isSource() {
        return node.is("seed") || node.is("source");
    }

    /** Returns whether it is the other table, or has to wait for it. */
    boolean needs(Table other) {
        Set<Table> seen = new HashSet<>(Set.of(this));
        for (Deque<Table> open = new ArrayDeque<>(seen); !open.isEmpty() && !seen.contains(other); ) {
            Table next = open.pop();
            Stream.concat(next.inputs.stream(), next.lookups.stream())
                    .filter(seen::add)
                    .forEach(open::add);
        }
        return seen.contains(other);
    }

    /** Returns a setting as {@code meta.varve} gives it, or else as it has been gathered. */
    JsonNode setting(String key) {
        return node.meta("varve").has(key) ? node.meta("varve").path(key) : settings.path(key);
    }
}
