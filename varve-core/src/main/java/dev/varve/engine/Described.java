package dev.varve.engine;

import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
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
public record Described(String name, ColumnType type, BiFunction<String, Column, String> convert) {
    /** The query in its storable types. Two columns of one name are an error. */
    public static Relation unique(List<Described> columns, String select) {
        return relation(columns, select, name -> {
            throw new Failure("The query gives two columns named " + name + ". Rename one with AS, or leave it out.");
        });
    }

    public static Relation numbered(List<Described> columns, String select) {
        return relation(columns, select, name -> {});
    }

    private static Relation relation(List<Described> all, String select, Consumer<String> onRepeat) {
        List<Column> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        List<String> positions = new ArrayList<>();
        Set<String> taken = new HashSet<>();
        for (Described described : all) {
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
