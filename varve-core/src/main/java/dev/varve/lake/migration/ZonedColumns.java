package dev.varve.lake.migration;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Json;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Format 1 stored a column that was declared {@code timestamp_ntz} as {@code timestamp}. An upgrade reloads nothing, so such a column is
 * read as it is stored until its declaration is edited, or its whole source is forced.
 */
final class ZonedColumns {
    private static final String DOMAIN = "varve.zoned";

    private ZonedColumns() {}

    /** Lists those columns in the table, which is what tells them from one whose type has just been edited. */
    static TableSnapshot note(TableSnapshot table, Source source) {
        Set<String> noted = listed(table, DOMAIN, "columns");
        Set<String> columns = zoneless(source)
                .filter(name -> table.schema()
                        .type(name)
                        .filter(type -> type.has(Scalar.TIMESTAMP))
                        .isPresent())
                .filter(name -> noted.contains(name)
                        || table.state().settings().files().isEmpty()
                        || listed(table, "varve.settings", "zonedColumns").contains(name))
                .collect(toCollection(TreeSet::new));
        if (columns.equals(noted)) {
            return table;
        }
        ObjectNode json = Json.object();
        columns.forEach(json.putArray("columns")::add);
        return table.edited(update -> update.setDomain(DOMAIN, columns.isEmpty() ? Optional.empty() : Optional.of(json))
                .recordSettings(table.state().settings()));
    }

    static Source applyTo(Source source, TableSnapshot table) {
        Set<String> columns = listed(table, DOMAIN, "columns");
        return columns.isEmpty()
                ? source
                : source.withColumns(
                        column -> columns.contains(column.name()) ? column.withType(ColumnType::zoned) : column);
    }

    private static Stream<String> zoneless(Source source) {
        return source.intake().columns().stream()
                .filter(DeclaredColumn::isZoneless)
                .map(DeclaredColumn::name);
    }

    private static Set<String> listed(TableSnapshot table, String domain, String field) {
        return table.domain(domain)
                .map(json -> Set.copyOf(Json.list(json.path(field), JsonNode::asText)))
                .orElse(Set.of());
    }
}
