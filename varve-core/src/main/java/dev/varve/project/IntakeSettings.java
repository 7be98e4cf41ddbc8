package dev.varve.project;

import static java.util.stream.Collectors.joining;

import dev.varve.schema.ColumnNames;
import dev.varve.sql.Sql;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * How a source's files become named, typed rows.
 *
 * @param timezone for the times that name none, if it is not the project's
 * @param namesPrimaryKey whether the source's key is given as {@code primary_key}
 */
public record IntakeSettings(
        Optional<Format> format,
        FileDialect dialect,
        TablePosition position,
        List<Layout> layouts,
        List<DeclaredColumn> columns,
        Set<String> nulls,
        Optional<ZoneId> timezone,
        OnNewColumn onNewColumn,
        OnMissingColumn onMissingColumn,
        OnBadRow onBadRow,
        Ragged ragged,
        List<MetadataColumn> metadata,
        boolean namesPrimaryKey) {
    public enum Format {
        CSV,
        JSON,
        PARQUET,
        XLSX,
        DMS,
        DEBEZIUM
    }

    public enum OnNewColumn {
        ADD,
        FAIL,
        IGNORE,
        RESCUE
    }

    public enum OnMissingColumn {
        FILL,
        FAIL
    }

    public enum OnBadRow {
        FAIL,
        QUARANTINE
    }

    public enum Ragged {
        BAD,
        ALLOW
    }

    /** The columns of the rows that have this many fields, in files without a header. */
    public record Layout(List<String> columns, Optional<Slice> from) {}

    static final List<String> KEYS = List.of(
            "format",
            "header",
            "layouts",
            "columns",
            "nulls",
            "timezone",
            "on_new_column",
            "on_missing_column",
            "on_bad_row",
            "ragged",
            "metadata",
            "primary_key");

    static IntakeSettings parse(String yaml) {
        return read(YamlValue.parse("", yaml, UnaryOperator.identity()));
    }

    IntakeSettings withColumns(List<DeclaredColumn> others) {
        return new IntakeSettings(
                format,
                dialect,
                position,
                layouts,
                others,
                nulls,
                timezone,
                onNewColumn,
                onMissingColumn,
                onBadRow,
                ragged,
                metadata,
                namesPrimaryKey);
    }

    /**
     * Returns the settings for a test's files, which are text.
     *
     * @param lists whether some are lists of rows. Those are written as plain JSON records, and may leave columns out
     */
    IntakeSettings ofTest(List<DeclaredColumn> known, boolean lists) {
        boolean binary = format.equals(Optional.of(Format.PARQUET)) || format.equals(Optional.of(Format.XLSX));
        return new IntakeSettings(
                format.filter(any -> !lists && !binary),
                dialect,
                lists ? position.withoutRecords() : position,
                layouts,
                known,
                nulls,
                timezone,
                onNewColumn,
                lists ? OnMissingColumn.FILL : onMissingColumn,
                onBadRow,
                ragged,
                metadata,
                namesPrimaryKey);
    }

    static IntakeSettings read(YamlValue source) {
        Optional<Format> format = source.get("format").choice(Format.class);
        List<Layout> layouts = source.get("layouts").items().stream()
                .map(IntakeSettings::layout)
                .toList();
        boolean header =
                source.get("header").flag().orElse(layouts.isEmpty() || !format.equals(Optional.of(Format.DMS)));
        if (header) {
            source.get("layouts").refuse("describes files without a header. Add header: false.");
        }
        if (!header && layouts.isEmpty()) {
            throw source.get("header").error("header: false needs layouts, such as layouts: [{columns: [id, name]}].");
        }
        boolean ofDebezium = format.equals(Optional.of(Format.DEBEZIUM));
        if (!ofDebezium) {
            source.get("primary_key").refuse("applies to the format debezium. Use key.");
        }
        return new IntakeSettings(
                format,
                FileDialect.read(source),
                TablePosition.read(source),
                layouts,
                DeclaredColumn.readAll(source.get("columns"), ofDebezium),
                Set.copyOf(source.get("nulls").texts()),
                source.get("timezone").optional(ProjectReader::zone),
                source.get("on_new_column").choice(OnNewColumn.ADD),
                source.get("on_missing_column").choice(OnMissingColumn.FILL),
                source.get("on_bad_row").choice(OnBadRow.FAIL),
                source.get("ragged").choice(Ragged.BAD),
                MetadataColumn.readAll(source, ofDebezium),
                source.get("primary_key").isGiven());
    }

    private static Layout layout(YamlValue layout) {
        List<String> columns =
                layout.allow(List.of("columns", "from")).get("columns").texts();
        if (columns.isEmpty() || Set.copyOf(columns).size() < columns.size()) {
            throw layout.error("a layout needs columns, each named once.");
        }
        return new Layout(columns, layout.get("from").optional(Slice::parse));
    }

    /** Returns the declared name of a column that is spelled so, or else the spelling itself. */
    public String nameOf(String spelling) {
        Function<Function<DeclaredColumn, Stream<String>>, Optional<String>> find = spellings -> columns.stream()
                .filter(column ->
                        spellings.apply(column).map(ColumnNames::fold).anyMatch(ColumnNames.fold(spelling)::equals))
                .map(DeclaredColumn::name)
                .findFirst();
        return find.apply(column -> Stream.of(column.name()))
                .or(() -> find.apply(column -> column.was().stream()))
                .orElse(spelling);
    }

    /** The zone of the times in a column that name none. */
    public ZoneId zoneOf(String column, ZoneId ofProject) {
        return columns.stream()
                .filter(declared -> declared.name().equals(column))
                .flatMap(declared -> declared.timezone().stream())
                .findFirst()
                .or(() -> timezone)
                .orElse(ofProject);
    }

    /** Returns whether the table has the column {@code _rescued}. */
    public boolean rescues() {
        return onNewColumn == OnNewColumn.RESCUE || ragged == Ragged.ALLOW;
    }

    /** Returns each setting as text, for the source's hash. A default is empty. */
    Map<String, String> hashedSettings() {
        Map<String, String> parts = new TreeMap<>(dialect.hashedSettings());
        parts.putAll(position.hashedSettings());
        parts.put("source_timezone", timezone.map(ZoneId::getId).orElse(""));
        parts.put("format", format.map(Words::of).orElse(""));
        parts.put(
                "layouts",
                layouts.stream()
                        .map(layout -> Sql.names(layout.columns)
                                + layout.from.map(from -> " from " + from).orElse(""))
                        .collect(joining(";")));
        parts.put(
                "columns",
                columns.stream().map(DeclaredColumn::hashedSettings).sorted().collect(joining(";")));
        parts.put("nulls", Sql.texts(new TreeSet<>(nulls)));
        parts.put("on_new_column", onNewColumn == OnNewColumn.ADD ? "" : Words.of(onNewColumn));
        parts.put("on_missing_column", onMissingColumn == OnMissingColumn.FILL ? "" : Words.of(onMissingColumn));
        parts.put("on_bad_row", onBadRow == OnBadRow.FAIL ? "" : Words.of(onBadRow));
        parts.put("ragged", ragged == Ragged.BAD ? "" : Words.of(ragged));
        parts.put(
                "metadata",
                metadata.stream().map(MetadataColumn::toString).sorted().collect(joining(";")));
        return parts;
    }
}
