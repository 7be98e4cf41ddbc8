package dev.varve.shared.sql;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A query whose columns are known, and have exactly these types. */
public record Relation(String select, Schema schema) {
    private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

    /** Creates a relation with these columns and no rows. */
    public static Relation empty(Schema schema) {
        return new Relation(Sql.noRows(schema), schema);
    }

    /** Returns the query in brackets, for use after {@code FROM}. */
    public String from() {
        return Sql.group(select);
    }

    /** Without an alias, Spark would take {@code WHERE (x)} for one, with a list of columns. */
    public Relation where(String condition) {
        return new Relation("SELECT * FROM " + from() + " AS \"w$\" WHERE " + condition, schema);
    }

    public Relation orderedBy(List<String> columns) {
        return new Relation("SELECT * FROM " + from() + " ORDER BY " + Sql.names(columns), schema);
    }

    /** These rows and the other's, which have the same columns. */
    public Relation plus(Relation other) {
        return new Relation(Sql.union(List.of(select, other.select)), schema);
    }

    /** These rows, less one for each equal row of the other. */
    public Relation except(Relation other) {
        return new Relation(from() + " EXCEPT ALL " + other.from(), schema);
    }

    /** The rows that agree in these columns with some row of the other. Null agrees with null. */
    public Relation matching(Relation other, List<String> columns) {
        return joined("SEMI", other, columns);
    }

    public Relation without(Relation other, List<String> columns) {
        return joined("ANTI", other, columns);
    }

    private Relation joined(String kind, Relation other, List<String> columns) {
        return new Relation(
                "SELECT * FROM %s AS \"l$\" %s JOIN %s AS \"r$\" ON %s"
                        .formatted(from(), kind, other.from(), Sql.same("\"l$\"", "\"r$\"", columns)),
                schema);
    }

    /** Only the columns whose names pass. */
    public Relation only(Predicate<String> name) {
        Schema kept = schema.filter(name);
        return new Relation("SELECT " + Sql.names(kept.names()) + " FROM " + from(), kept);
    }

    /** @param formerNames for a column that has a new name, the old ones. Where the rows have both, the new one's value comes first */
    public Relation renaming(Map<String, List<String>> formerNames) {
        Relation rows = this;
        for (Map.Entry<String, List<String>> rename : formerNames.entrySet()) {
            List<String> former =
                    rename.getValue().stream().filter(rows.schema::has).toList();
            if (!former.isEmpty()) {
                Relation before = rows;
                Column column = rows.schema
                        .column(rename.getKey())
                        .orElse(new Column(
                                rename.getKey(), rows.schema.type(former.get(0)).orElseThrow()));
                List<String> names =
                        Stream.concat(Stream.of(column.name()), former.stream()).toList();
                Schema others = rows.schema.filter(name -> names.stream().noneMatch(name::equalsIgnoreCase));
                rows = new Relation(
                        Stream.concat(
                                        others.names().stream().map(Sql::name),
                                        Stream.of(names.stream()
                                                .map(name -> before.valueFor(name, column))
                                                .collect(
                                                        joining(", ", "coalesce(", ") AS " + Sql.name(column.name())))))
                                .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                        others.plus(List.of(column)));
            }
        }
        return rows;
    }

    public Relation with(Column column, String expression) {
        return new Relation(
                "SELECT *, %s AS %s FROM %s"
                        .formatted(Sql.cast(expression, column.type()), Sql.name(column.name()), from()),
                schema.plus(List.of(column)));
    }

    /** The same rows in other columns, by name. A missing column is null, and a value that its new type would change is an error. */
    public Relation as(Schema target) {
        return target.equals(schema) ? this : cast(target);
    }

    /** As {@link #as}, but with a cast of every column. */
    public Relation cast(Schema target) {
        return new Relation(
                target.columns().stream()
                        .map(column -> valueFor(column.name(), column) + " AS " + Sql.name(column.name()))
                        .collect(joining(", ", "SELECT ", " FROM " + from())),
                target);
    }

    /** Returns an expression that converts the named column to the target's type. */
    public String valueFor(String name, Column target) {
        return schema.type(name)
                .map(type -> Sql.exactCast(
                        Sql.name(name),
                        type,
                        target.type(),
                        "%s, as %s, would change the value ".formatted(target.name(), target.type())))
                .orElse(Sql.literal(null, target.type()));
    }

    /** Refuses the names that a Delta table could hold only with column mapping. */
    public Relation storable() {
        check(schema);
        return this;
    }

    private static void check(Schema schema) {
        for (Column column : schema.columns()) {
            if (column.name().isEmpty() || NEEDS_MAPPING.matcher(column.name()).find()) {
                throw new Failure(
                        "The column %s needs a name without spaces or ,;{}()= to be stored. Give it one with AS."
                                .formatted(Words.quote(column.name())));
            }
            check(column.type());
        }
    }

    private static void check(ColumnType type) {
        if (type instanceof ColumnType.Struct struct) {
            check(struct.fields());
        } else if (type instanceof ColumnType.Array array) {
            check(array.element());
        } else if (type instanceof ColumnType.MapOf map) {
            check(map.key());
            check(map.value());
        }
    }

    /** Returns the rows with each map's entries in the order of their keys, so that equal maps are stored alike. */
    public Relation withSortedMaps() {
        return schema.columns().stream().noneMatch(column -> hasMap(column.type()))
                ? this
                : new Relation(
                        schema.columns().stream()
                                .map(column -> sorted(Sql.name(column.name()), column.type(), 0) + " AS "
                                        + Sql.name(column.name()))
                                .collect(joining(", ", "SELECT ", " FROM " + from())),
                        schema);
    }

    private static boolean hasMap(ColumnType type) {
        return type instanceof ColumnType.MapOf
                || (type instanceof ColumnType.Array array && hasMap(array.element()))
                || (type instanceof ColumnType.Struct struct
                        && struct.fields().columns().stream().anyMatch(field -> hasMap(field.type())));
    }

    private static String sorted(String value, ColumnType type, int depth) {
        String item = Sql.name("v$" + depth);
        if (type instanceof ColumnType.MapOf map) {
            return "map_from_entries(list_sort(list_transform(map_entries(%s), lambda %s: {'key': %2$s.key, 'value': %s})))"
                    .formatted(value, item, sorted(item + ".value", map.value(), depth + 1));
        }
        if (type instanceof ColumnType.Array array && hasMap(type)) {
            return "list_transform(%s, lambda %s: %s)".formatted(value, item, sorted(item, array.element(), depth + 1));
        }
        return type instanceof ColumnType.Struct struct && hasMap(type)
                ? struct.fields().columns().stream()
                        .map(field -> Sql.text(field.name()) + ": "
                                + sorted(Sql.group(value) + "." + Sql.name(field.name()), field.type(), depth))
                        .collect(joining(", ", "CASE WHEN " + value + " IS NOT NULL THEN {", "} END"))
                : value;
    }
}
