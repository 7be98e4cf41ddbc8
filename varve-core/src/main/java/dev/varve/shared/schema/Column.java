package dev.varve.shared.schema;

/** A column of a table, or a field of a struct. All are nullable. */
public record Column(String name, ColumnType type) {
    @Override
    public String toString() {
        return name + " " + type;
    }
}
