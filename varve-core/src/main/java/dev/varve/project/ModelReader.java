package dev.varve.project;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.TimeSpan;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads one file of {@code models/}, as far as that can be done without the others. */
final class ModelReader {
    static final Pattern HEADER = Pattern.compile("/\\*---+(.*?)-*---\\*/", Pattern.DOTALL);

    /** What people write out of habit from sources or from dbt, and what to do instead. */
    private static final Map<String, String> SETTINGS_FROM_ELSEWHERE = new TreeMap<>(Map.of(
            "event_time", "Set it on the source. To slice another input by a column, use read: {INPUT: {by: COLUMN}}.",
            "materialized", "Use kind.",
            "unique_key", "Use key.",
            "tests", "Use key and expect."));

    /** A model whose inputs are not resolved yet, and the header that says how. */
    record Draft(Model model, YamlValue header) {}

    private ModelReader() {}

    static Draft read(
            TableName name,
            String file,
            String text,
            SqlDialect usual,
            QueryReader queries,
            BusinessCalendar calendar) {
        FileLine place = new FileLine(file, 1);
        Matcher found = HEADER.matcher(text);
        boolean hasHeader = found.find()
                && new SqlText(text.substring(0, found.start())).tokens().isEmpty();
        if (!hasHeader
                && text.matches("(?s)(.*/\\*\\s*-*|\\s*---)\\s+kind: .*")
                && !text.matches("(?s)\\s*--- +kind.*")) {
            throw place.error("the settings must come before the query, between /*--- and ---*/.");
        }
        String yaml = hasHeader ? lineEnds(text.substring(0, found.start())) + found.group(1) : "";
        YamlValue header = YamlValue.parse(file, yaml, UnaryOperator.identity());
        String query = hasHeader ? lineEnds(text.substring(0, found.end())) + text.substring(found.end()) : text;
        return draft(
                name,
                header,
                yaml,
                Set.of(),
                words -> queries.query(
                        place, SqlText.query(query, header.get("engine").choice(usual)), words),
                queries,
                calendar);
    }

    /**
     * Reads the settings that models of any language have.
     *
     * @param others the settings that only this language has
     * @param query reads the rest of the file, given the header's words
     */
    static Draft draft(
            TableName name,
            YamlValue header,
            String yaml,
            Set<String> others,
            Function<List<String>, ModelQuery> query,
            QueryReader queries,
            BusinessCalendar calendar) {
        SETTINGS_FROM_ELSEWHERE.forEach(
                (setting, advice) -> header.get(setting).refuse("is not a setting of a model. " + advice));
        header.allow(
                Stream.concat(DeclaredKind.settings().stream(), others.stream()).toList());
        if (header.get("kind")
                .optional()
                .filter("incremental"::equalsIgnoreCase)
                .isPresent()) {
            throw header.get("kind")
                    .error(
                            "every kind with slices is incremental. Use interval for events, append for deliveries, or merge for a key's last row.");
        }
        DeclaredKind kind = header.get("kind").choice(DeclaredKind.TABLE);
        check(kind, header);
        // A word in a column's description , an old name or a tag must not count as a use, since those rebuild nothing.
        String words = Stream.of("columns", "was", "tags", "owner")
                .reduce(yaml, (rest, setting) -> header.get(setting).blankIn(rest))
                .toLowerCase(Locale.ROOT);
        ModelQuery select = query.apply(List.of(words.split("[^\\p{L}\\p{N}_]+")));
        UnaryOperator<String> column = given -> given.toLowerCase(Locale.ROOT);
        Grain grain = header.get("grain")
                .oneOf(List.copyOf(EnumSet.range(Grain.Unit.HOUR, Grain.Unit.YEAR)), Words::of)
                .map(calendar::grain)
                .orElse(kind.takes("grain") ? Grain.DAY : Grain.WHOLE);
        Model.Schedule schedule = new Model.Schedule(
                grain,
                header.get("start").optional(calendar::parse),
                header.get("sparse").flag().orElse(false),
                header.get("freeze_after").optional(TimeSpan::parse));

        TableRules rules = TableRules.read(header, column, select.sql().dialect(), queries, true);
        Model.Options options = new Model.Options(
                header.get("time_column").optional(column),
                TableRules.columns(header.get("partition_by"), column),
                watermark(header.get("watermark")),
                types(header.get("columns")),
                history(header.get("history"), name, grain, select.sql().dialect(), queries));
        return new Draft(new Model(name, kind, select, schedule, rules, ModelReads.NONE, options), header);
    }

    /** Returns only the line breaks of a text, so that what follows it keeps its line number. */
    private static String lineEnds(String text) {
        return text.replaceAll("[^\n]", "");
    }

    private static void check(DeclaredKind kind, YamlValue header) {
        for (YamlValue entry : header.entries()) {
            if (!kind.takes(entry.name()) && DeclaredKind.settings().contains(entry.name())) {
                entry.refuse("does not apply to the kind %s, only to %s."
                        .formatted(
                                Words.of(kind),
                                Words.list(Stream.of(DeclaredKind.values())
                                        .filter(other -> other.takes(entry.name()))
                                        .map(Words::of)
                                        .toList())));
            }
        }
        if (kind.needsKey() && header.get("key").items().isEmpty()) {
            throw header.get("kind").error("the kind " + Words.of(kind) + " needs a key.");
        }
    }

    private static Optional<Model.History> history(
            YamlValue history, TableName model, Grain grain, SqlDialect dialect, QueryReader queries) {
        if (!history.allow(List.of("from", "valid_from", "valid_to")).isGiven()) {
            return Optional.empty();
        }
        if (grain != Grain.DAY && grain != Grain.HOUR) {
            throw history.error("history needs the grain day or hour.");
        }
        TableName table = history.get("from").as(TableName::parse);
        if (table.equals(model)) {
            throw history.error(
                    "from names the table that holds the earlier history, such as a static source of its export.");
        }
        String from =
                Stream.of(table.toString().split("\\.", -1)).map(dialect::name).collect(joining("."));
        return Optional.of(new Model.History(
                queries.query(
                        history.place(),
                        new SqlText("\n".repeat(history.place().line() - 1) + "select * from " + from, dialect),
                        List.of()),
                history.get("valid_from").text().toLowerCase(Locale.ROOT),
                history.get("valid_to").text().toLowerCase(Locale.ROOT)));
    }

    private static Schema types(YamlValue columns) {
        List<Column> typed = new ArrayList<>();
        for (YamlValue entry : columns.entries()) {
            YamlValue type = entry.isMapping() ? entry.get("type") : entry;
            // Unquoted inside { }, YAML cuts decimal(10,2) at its comma; the type's own error says so.
            Optional<ColumnType> declared = type.optional(ColumnType::parse).map(ColumnType::stored);
            if (entry.isMapping()) {
                entry.get("tests").refuse("is not a setting of a column. Use key and expect.");
                entry.allow(List.of("type", "description", "was"));
            }
            if (declared.filter(given -> given.has(Scalar.TIMESTAMP_NTZ)).isPresent()) {
                throw type.error("a model stores every time as an instant, so it has no timestamp_ntz. Use timestamp.");
            }
            declared.ifPresent(given -> typed.add(new Column(entry.name().toLowerCase(Locale.ROOT), given)));
        }
        return new Schema(typed);
    }

    static Optional<Model.Watermark> watermark(YamlValue watermark) {
        if (!watermark.allow(List.of("column", "lookback")).isGiven()) {
            return Optional.empty();
        }
        return Optional.of(new Model.Watermark(
                watermark.get("column").text(),
                watermark
                        .get("lookback")
                        .optional(text -> text.matches("\\d{1,18}")
                                ? text
                                : TimeSpan.parse(text).toString())));
    }
}
