package dev.varve.shared.schema;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Columns in order. As in Delta and SQL, names that differ only in case are the same name. */
public record Schema(List<Column> columns) {
    public static final Schema EMPTY = new Schema(List.of());

    public Schema {
        columns = List.copyOf(columns);
    }

    public static Schema of(Column... columns) {
        return new Schema(List.of(columns));
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    public Optional<Column> column(String name) {
        for (Column column : columns) {
            if (column.name().equalsIgnoreCase(name)) {
                return Optional.of(column);
            }
        }
        return Optional.empty();
    }

    public Optional<ColumnType> type(String name) {
        return column(name).map(Column::type);
    }

    /** The type of a query's column, which a setting names. */
    public ColumnType require(String name, String setting) {
        return type(name)
                .orElseThrow(() -> new Failure("The query gives no column %s, which %s names.%s"
                        .formatted(name, setting, Words.suggestOrList(name, data().names()))));
    }

    public boolean has(String name) {
        return column(name).isPresent();
    }

    /** Returns the names in the upper and lower case that this schema uses. */
    public List<String> spell(List<String> names) {
        return names.stream()
                .map(name -> column(name).map(Column::name).orElse(name))
                .toList();
    }

    public Schema filter(Predicate<String> name) {
        return new Schema(
                columns.stream().filter(column -> name.test(column.name())).toList());
    }

    public Schema mapTypes(UnaryOperator<ColumnType> change) {
        return new Schema(columns.stream()
                .map(column -> new Column(column.name(), change.apply(column.type())))
                .toList());
    }

    /** These columns, and then those of the others that are not among them. */
    public Schema plus(Collection<Column> others) {
        return new Schema(Stream.concat(columns.stream(), others.stream().filter(other -> !has(other.name())))
                .toList());
    }

    /** Columns that hold the rows of both. Where a type has changed, other than by widening, that is text. */
    public Schema sharedWith(Schema earlier) {
        return new Schema(plus(earlier.columns).columns.stream()
                .map(column -> {
                    ColumnType before = earlier.type(column.name()).orElse(column.type());
                    boolean widened = (column.type() == Scalar.DOUBLE && before == Scalar.LONG)
                            || (column.type() == Scalar.TIMESTAMP && before == Scalar.DATE)
                            || (column.type() == Scalar.LONG && before == Scalar.INTEGER);
                    return widened || column.type().reads(before) ? column : new Column(column.name(), Scalar.STRING);
                })
                .toList());
    }

    /** Returns the type of every column and struct field that is not itself a struct, by its path. */
    public Map<List<String>, ColumnType> leaves() {
        Map<List<String>, ColumnType> leaves = new LinkedHashMap<>();
        for (Column column : columns) {
            (column.type() instanceof ColumnType.Struct struct
                            ? struct.fields().leaves()
                            : Map.of(List.<String>of(), column.type()))
                    .forEach((path, type) -> leaves.put(
                            Stream.concat(Stream.of(column.name()), path.stream())
                                    .toList(),
                            type));
        }
        return leaves;
    }

    /** The columns that are not Varve's own. */
    public Schema data() {
        return filter(name -> !SystemColumns.includes(name));
    }

    /** Returns whether this is the other schema with, at most, columns added. */
    public boolean addsTo(Schema other) {
        return other.columns.stream().allMatch(column -> type(column.name()).equals(Optional.of(column.type())));
    }

    public boolean hasZonelessTimes() {
        return columns.stream().anyMatch(column -> column.type().has(Scalar.TIMESTAMP_NTZ));
    }
}
