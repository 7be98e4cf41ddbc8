package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.time.ZoneId;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a source says about one column.
 *
 * @param format a date pattern, or one of {@link #EPOCH_FORMATS} or {@link #BINARY_FORMATS}
 * @param was its other spellings
 * @param timezone for its times that name none
 */
public record DeclaredColumn(
        String name, Optional<ColumnType> type, Optional<String> format, List<String> was, Optional<ZoneId> timezone) {
    /** Counts since 1970, with the digits by which each is finer than a second. */
    public static final Map<String, Integer> EPOCH_FORMATS =
            Map.of("epoch_seconds", 0, "epoch_millis", 3, "epoch_micros", 6);

    public static final Set<String> BINARY_FORMATS = Set.of("base64", "hex");

    public static DeclaredColumn typed(String name, Optional<ColumnType> type) {
        return new DeclaredColumn(name, type, Optional.empty(), List.of(), Optional.empty());
    }

    static List<DeclaredColumn> readAll(YamlValue columns, boolean ofDebezium) {
        Map<String, String> owners = new HashMap<>();
        List<DeclaredColumn> all = new ArrayList<>();
        for (YamlValue entry : columns.entries()) {
            // A description alone declares nothing, so that adding one loads nothing again.
            if (entry.isMapping()
                    && entry.entries().size() == 1
                    && entry.get("description").isGiven()) {
                continue;
            }
            DeclaredColumn column = read(entry);
            if (column.isBase64Decimal() && !ofDebezium) {
                throw entry.error("only the format debezium has decimals in base64.");
            }
            for (String spelling : Stream.concat(Stream.of(column.name), column.was.stream())
                    .map(ColumnNames::loose)
                    .distinct()
                    .toList()) {
                String other = owners.put(spelling, column.name);
                if (other != null) {
                    throw entry.error("%s and %s both claim the header %s. Keep it for one."
                            .formatted(other, column.name, Words.quote(spelling)));
                }
            }
            all.add(column);
        }
        return all;
    }

    private static DeclaredColumn read(YamlValue entry) {
        String name = ColumnNames.declared(entry.name());
        if (name.isEmpty()) {
            throw entry.error("a column's name needs a letter or a digit. Give it one, and list the header under was.");
        }
        if (entry.isGiven() && !entry.isMapping()) {
            return typed(name, entry.optional(ColumnType::parse).map(ColumnType::stored));
        }
        // Unquoted inside { }, YAML cuts decimal(10,2) at its comma; the type's own error says so.
        Optional<ColumnType> type =
                entry.get("type").optional(ColumnType::parse).map(ColumnType::stored);
        entry.allow(List.of("type", "format", "was", "timezone", "description"));
        if (type.filter(given -> !given.has(Scalar.TIMESTAMP)).isPresent()) {
            entry.get("timezone").refuse("applies only to a column of type timestamp.");
        }
        return new DeclaredColumn(
                name,
                type,
                entry.get("format").optional(format -> checked(format, type)),
                entry.get("was").texts(),
                entry.get("timezone").optional(ProjectReader::zone));
    }

    private static String checked(String format, Optional<ColumnType> type) {
        if (format.equals("base64")
                && type.filter(ColumnType.Decimal.class::isInstance).isPresent()) {
            return format;
        }
        if (type.equals(Optional.of(Scalar.BINARY)) != BINARY_FORMATS.contains(format)) {
            throw new UserError("base64 and hex are the formats of type: binary, and of no other.");
        }
        if (type.filter(given -> !given.isTime() && given != Scalar.BINARY).isPresent()) {
            throw new UserError("only a date, a timestamp or binary data has a format.");
        }
        if (EPOCH_FORMATS.containsKey(format) || BINARY_FORMATS.contains(format)) {
            return format;
        }
        try {
            if (!format.contains("%") && format.matches(".*[yu].*") && format.matches(".*[MLD].*")) {
                new DateTimeFormatterBuilder().appendPattern(format);
                return format;
            }
        } catch (IllegalArgumentException e) {
            throw new UserError(Words.quote(format) + " is not a date pattern: " + e.getMessage() + ".", e);
        }
        throw new UserError(
                Words.quote(format)
                        + " is not a date pattern. Write one such as dd/MM/yyyy HH:mm: yyyy is the year, MM the month and mm the minute.");
    }

    String hashedSettings() {
        return String.join(
                        " ",
                        name,
                        type.map(ColumnType::toString).orElse("-"),
                        format.map(Sql::text).orElse("-"),
                        Sql.texts(new TreeSet<>(was)))
                + timezone.map(zone -> " in " + zone.getId()).orElse("");
    }

    public boolean isBase64Decimal() {
        return format.isPresent()
                && type.filter(ColumnType.Decimal.class::isInstance).isPresent();
    }

    public boolean isZoneless() {
        return type.filter(declared -> declared.has(Scalar.TIMESTAMP_NTZ)).isPresent();
    }

    public DeclaredColumn withType(UnaryOperator<ColumnType> change) {
        return new DeclaredColumn(name, type.map(change), format, was, timezone);
    }
}
