package dev.varve.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashMap;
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
 * @param underscored the names with a leading underscore that {@code key}, {@code order_by} and {@code event_time} give, and {@code columns} does not
 */
public record IntakeSettings(
        Optional<SourceFormat> format,
        FileDialect dialect,
        TablePosition position,
        List<Layout> layouts,
        List<DeclaredColumn> columns,
        Set<String> nulls,
        Optional<ZoneId> timezone,
        DriftPolicy drift,
        ChangeRecordSettings changes,
        Set<String> underscored) {
    /**
     * The columns of the rows that have this many fields, in files without a header.
     *
     * @param widths in characters, for the format {@code fixed}
     */
    public record Layout(List<String> columns, List<Integer> widths, Optional<Slice> from) {
        public int length() {
            return widths.stream().mapToInt(width -> width).sum();
        }
    }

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
            "absent",
            "metadata",
            "primary_key");

    static IntakeSettings parse(String yaml) {
        return read(YamlValue.parse("", yaml, UnaryOperator.identity()));
    }

    IntakeSettings withColumns(List<DeclaredColumn> others) {
        return new IntakeSettings(
                format, dialect, position, layouts, others, nulls, timezone, drift, changes, underscored);
    }

    /**
     * Returns the settings for a test's files, which are text.
     *
     * @param lists whether some are lists of rows. Those are written as plain JSON records, and may leave columns out
     */
    IntakeSettings ofTest(List<DeclaredColumn> known, boolean lists) {
        boolean binary = format.filter(
                        Set.of(SourceFormat.PARQUET, SourceFormat.XLSX, SourceFormat.XLS, SourceFormat.AVRO)::contains)
                .isPresent();
        return new IntakeSettings(
                format.filter(any -> !lists && !binary),
                dialect,
                lists ? position.withoutRecords() : position,
                layouts,
                known,
                nulls,
                timezone,
                lists ? drift.fillingMissingColumns() : drift,
                changes,
                underscored);
    }

    static IntakeSettings read(YamlValue source) {
        Optional<SourceFormat> format = source.get("format").choice(SourceFormat.class);
        boolean fixed = format.equals(Optional.of(SourceFormat.FIXED));
        List<Layout> layouts = source.get("layouts").items().stream()
                .map(layout -> layout(layout, fixed))
                .toList();
        if (fixed && (layouts.isEmpty() || source.get("header").flag().orElse(false))) {
            throw source.get("format")
                    .error(
                            "fixed takes its columns from layouts, such as layouts: [{columns: [id, name], widths: [4, 20]}]. To pass over a header, set skip_leading_rows.");
        }
        boolean header = source.get("header")
                .flag()
                .orElse(layouts.isEmpty() || !(fixed || format.equals(Optional.of(SourceFormat.DMS))));
        if (header) {
            source.get("layouts").refuse("describes files without a header. Add header: false.");
        }
        if (!header && layouts.isEmpty()) {
            throw source.get("header").error("header: false needs layouts, such as layouts: [{columns: [id, name]}].");
        }
        boolean ofDebezium = format.equals(Optional.of(SourceFormat.DEBEZIUM));
        ChangeRecordSettings changes = ChangeRecordSettings.read(source, ofDebezium);
        List<DeclaredColumn> columns = DeclaredColumn.readAll(source.get("columns"), ofDebezium);
        Set<String> underscored = Stream.of("key", "primary_key", "order_by", "event_time")
                .flatMap(key -> source.get(key).texts().stream())
                .map(ColumnNames::declared)
                .filter(name -> name.startsWith("_")
                        && columns.stream().noneMatch(column -> column.name().equals(name)))
                .collect(toSet());
        return new IntakeSettings(
                format,
                FileDialect.read(source),
                TablePosition.read(source),
                layouts,
                columns,
                Set.copyOf(source.get("nulls").texts()),
                source.get("timezone").optional(ProjectReader::zone),
                DriftPolicy.read(source),
                changes,
                underscored);
    }

    private static Layout layout(YamlValue layout, boolean fixed) {
        List<String> columns = layout.allow(List.of("columns", "widths", "from"))
                .get("columns")
                .texts();
        if (columns.isEmpty() || Set.copyOf(columns).size() < columns.size()) {
            throw layout.error("a layout needs columns, each named once.");
        }
        if (!fixed) {
            layout.get("widths").refuse("needs format: fixed.");
        }
        List<Integer> widths = layout.get("widths").items().stream()
                .map(item -> item.as(IntakeSettings::width))
                .toList();
        if (fixed && widths.size() != columns.size()) {
            throw layout.error(
                    "this layout has %s, and needs as many widths.".formatted(Words.count(columns.size(), "column")));
        }
        return new Layout(columns, widths, layout.get("from").optional(Slice::parse));
    }

    private static int width(String text) {
        if (!text.matches("[1-9]\\d{0,4}")) {
            throw new UserError(Words.quote(text) + " is not a number of characters.");
        }
        return Integer.parseInt(text);
    }

    /** Returns the name of the column that a header or a setting means. Only one that has the underscore means a column which is declared with it. */
    public String columnFor(String spelling) {
        String kept = ColumnNames.declared(spelling);
        String plain = ColumnNames.normalize(spelling);
        return columns.stream().anyMatch(column -> column.name().equals(kept)) ? kept : nameOf(plain);
    }

    /** Returns settings under which no value of another column than this one can fail a file. */
    IntakeSettings strictOnlyOn(String column, Collection<String> others) {
        Map<String, DeclaredColumn> texts = new LinkedHashMap<>();
        columns.forEach(declared -> texts.put(
                declared.name(),
                declared.name().equals(column)
                        ? declared
                        : new DeclaredColumn(
                                declared.name(),
                                Optional.of(Scalar.STRING),
                                Optional.empty(),
                                declared.was(),
                                Optional.empty())));
        others.stream()
                .filter(name -> !name.equals(column))
                .forEach(name -> texts.putIfAbsent(name, DeclaredColumn.typed(name, Optional.of(Scalar.STRING))));
        return new IntakeSettings(
                format,
                dialect,
                position,
                layouts,
                List.copyOf(texts.values()),
                nulls,
                timezone,
                new DriftPolicy(
                        DriftPolicy.OnNewColumn.ADD,
                        DriftPolicy.OnMissingColumn.FILL,
                        DriftPolicy.OnBadRow.FAIL,
                        drift.ragged()),
                changes,
                underscored);
    }

    /** Returns these settings for a source whose expectations deal with its totals. */
    IntakeSettings withoutTotals() {
        return new IntakeSettings(
                format,
                dialect,
                position.withoutTotals(),
                layouts,
                columns,
                nulls,
                timezone,
                drift,
                changes,
                underscored);
    }

    /** Returns the declared name of a column that is spelled so, or else the spelling itself. */
    public String nameOf(String spelling) {
        Function<Function<DeclaredColumn, Stream<String>>, Optional<String>> find = spellings -> columns.stream()
                .filter(column ->
                        spellings.apply(column).map(ColumnNames::fold).anyMatch(ColumnNames.fold(spelling)::equals))
                .map(DeclaredColumn::name)
                .findFirst();
        return find.apply(column ->
                        Stream.of(column.name()).filter(name -> name.startsWith("_") == spelling.startsWith("_")))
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
                                + (layout.widths.isEmpty() ? "" : layout.widths)
                                + layout.from.map(from -> " from " + from).orElse(""))
                        .collect(joining(";")));
        parts.put(
                "columns",
                columns.stream().map(DeclaredColumn::hashedSettings).sorted().collect(joining(";")));
        parts.put("nulls", Sql.texts(new TreeSet<>(nulls)));
        parts.putAll(drift.hashedSettings());
        parts.putAll(changes.hashedSettings());
        return parts;
    }
}
