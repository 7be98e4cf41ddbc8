package dev.varve.lake.engine;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * A column that an engine has found in a query.
 *
 * @param type the one that stores it without loss
 * @param convert turns an expression for its values into one of that type
 */
public record QueryColumn(String name, ColumnType type, BiFunction<String, Column, String> convert) {
    /** Casts the query's columns to storable types. Two columns with the same name are an error. */
    public static Relation unique(List<QueryColumn> columns, String select) {
        return relation(columns, select, name -> {
            throw new Failure("The query gives two columns named " + name + ". Rename one with AS, or leave it out.");
        });
    }

    public static Relation numbered(List<QueryColumn> columns, String select) {
        return relation(columns, select, name -> {});
    }

    private static Relation relation(List<QueryColumn> all, String select, Consumer<String> onRepeat) {
        List<Column> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        List<String> positions = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (QueryColumn described : all) {
            String name = described.name;
            // Two inputs may both show a system column, which the output loses anyway.
            boolean system = SystemColumns.includes(name);
            for (int number = 2; !taken.add(name.toLowerCase(Locale.ROOT)); number++) {
                if (!system) {
                    onRepeat.accept(name);
                }
                name = described.name + (system ? SystemColumns.REPEAT : "_") + number;
            }
            Column column = new Column(name, described.type);
            String position = "c" + columns.size();
            values.add(described.convert.apply(position, column) + " AS " + Sql.name(name));
            positions.add(position);
            columns.add(column);
        }
        return new Relation(
                "SELECT %s FROM %s AS q(%s)"
                        .formatted(String.join(", ", values), Sql.group(select), String.join(", ", positions)),
                new Schema(columns));
    }
}
