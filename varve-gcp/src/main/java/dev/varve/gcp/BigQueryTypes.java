package dev.varve.gcp;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The columns that BigQuery finds in Varve's Parquet files, with list inference on. */
final class BigQueryTypes {
    private static final String DATETIME = "DATETIME";
    private static final int NUMERIC_SCALE = 9;
    private static final int NUMERIC_WHOLE = 29;

    private BigQueryTypes() {}

    /** BigQuery has no maps, and no arrays of arrays. A column with either becomes JSON text. */
    static Relation loadable(Relation rows) {
        return new Relation(
                rows.schema().columns().stream()
                        .map(column -> (fits(column.type()) ? "%s" : "CAST(to_json(%s) AS VARCHAR) AS %1$s")
                                .formatted(Sql.name(column.name())))
                        .collect(joining(", ", "SELECT ", " FROM " + rows.from())),
                rows.schema().mapTypes(type -> fits(type) ? type : Scalar.STRING));
    }

    private static boolean fits(ColumnType type) {
        if (type instanceof ColumnType.Array array) {
            return !(array.element() instanceof ColumnType.Array) && fits(array.element());
        }
        return type instanceof ColumnType.Struct struct
                ? struct.fields().columns().stream().map(Column::type).allMatch(BigQueryTypes::fits)
                : !(type instanceof ColumnType.MapOf);
    }

    static List<TableFieldSchema> fields(Schema schema) {
        return schema.columns().stream()
                .map(column -> field(column.type()).setName(column.name()))
                .toList();
    }

    private static TableFieldSchema field(ColumnType type) {
        TableFieldSchema field = new TableFieldSchema().setMode("NULLABLE");
        if (type instanceof ColumnType.Array array) {
            return field(array.element()).setMode("REPEATED");
        }
        if (type instanceof ColumnType.Struct struct) {
            return field.setType("RECORD").setFields(fields(struct.fields()));
        }
        if (type instanceof ColumnType.Decimal decimal) {
            return field.setType(
                    decimal.scale() <= NUMERIC_SCALE && decimal.precision() - decimal.scale() <= NUMERIC_WHOLE
                            ? "NUMERIC"
                            : "BIGNUMERIC");
        }
        return field.setType(
                switch ((Scalar) type) {
                    case BOOLEAN -> "BOOLEAN";
                    case BYTE, SHORT, INTEGER, LONG -> "INTEGER";
                    case FLOAT, DOUBLE -> "FLOAT";
                    case DATE -> "DATE";
                    case TIMESTAMP -> "TIMESTAMP";
                    case TIMESTAMP_NTZ -> DATETIME;
                    case BINARY -> "BYTES";
                    case STRING, UNKNOWN -> "STRING";
                });
    }

    /** The stored fields as they are, and then the new ones, or empty if one would have to change its type, which BigQuery refuses. */
    static Optional<List<TableFieldSchema>> extended(List<TableFieldSchema> stored, List<TableFieldSchema> wanted) {
        Map<String, TableFieldSchema> all = new LinkedHashMap<>();
        stored.forEach(field -> all.put(field.getName().toLowerCase(Locale.ROOT), field.clone()));
        for (TableFieldSchema field : wanted) {
            TableFieldSchema old = all.putIfAbsent(field.getName().toLowerCase(Locale.ROOT), field);
            if (old != null) {
                Optional<List<TableFieldSchema>> inner = extended(
                        requireNonNullElse(old.getFields(), List.of()),
                        requireNonNullElse(field.getFields(), List.of()));
                // A TIMESTAMP takes times without a zone too, so the table need not be made anew for them.
                boolean holdsIt = old.getType().equals(field.getType())
                        || (old.getType().equals("TIMESTAMP") && field.getType().equals(DATETIME));
                if (inner.isEmpty()
                        || !holdsIt
                        || !requireNonNullElse(old.getMode(), "NULLABLE").equals(field.getMode())) {
                    return Optional.empty();
                }
                inner.filter(fields -> !fields.isEmpty()).ifPresent(old::setFields);
            }
        }
        return Optional.of(List.copyOf(all.values()));
    }

    /** BigQuery takes each time in Parquet for a TIMESTAMP, unless the load has a schema that says otherwise. */
    static boolean needsStating(List<TableFieldSchema> fields) {
        return fields.stream()
                .anyMatch(field -> field.getType().equals(DATETIME)
                        || needsStating(requireNonNullElse(field.getFields(), List.of())));
    }
}
