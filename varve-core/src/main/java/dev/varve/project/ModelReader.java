package dev.varve.project;

import dev.varve.schema.TableName;
import dev.varve.sql.QueryOutline;
import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import dev.varve.time.TimeSpan;
import java.util.HashSet;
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
    private static final Pattern HEADER = Pattern.compile("/\\*---+(.*?)-*---\\*/", Pattern.DOTALL);

    /** What people write out of habit from sources or from dbt, and what to do instead. */
    private static final Map<String, String> SETTINGS_FROM_ELSEWHERE = new TreeMap<>(Map.of(
            "columns", "Its columns are those that its query gives, so cast or rename them there.",
            "event_time", "Set it on the source. To slice another input by a column, use read: {INPUT: {by: COLUMN}}.",
            "materialized", "Use kind.",
            "unique_key", "Use key.",
            "tests", "Use key and expect."));

    /** A model whose inputs are not resolved yet, and the header that says how. */
    record Draft(Model model, YamlValue header) {}

    private ModelReader() {}

    static Draft read(
            TableName name, String file, String text, SqlDialect usual, Function<SqlText, QueryOutline> parser) {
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
        SETTINGS_FROM_ELSEWHERE.forEach(
                (setting, advice) -> header.get(setting).refuse("is not a setting of a model. " + advice));
        header.allow(DeclaredKind.settings());
        SqlText query = SqlText.query(
                hasHeader ? lineEnds(text.substring(0, found.end())) + text.substring(found.end()) : text,
                header.get("engine").choice(usual));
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
        QueryOutline.Select outline = outline(query, place, parser);
        Set<String> names = new HashSet<>(query.names());
        names.addAll(List.of(yaml.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}_]+")));
        UnaryOperator<String> column = given -> given.toLowerCase(Locale.ROOT);
        Grain grain = header.get("grain")
                .oneOf(List.of(Grain.DAY, Grain.HOUR, Grain.MONTH), Words::of)
                .orElse(kind.takes("grain") ? Grain.DAY : Grain.WHOLE);
        Model.Schedule schedule = new Model.Schedule(
                grain,
                header.get("start").optional(Slice::parse),
                header.get("sparse").flag().orElse(false),
                header.get("freeze_after").optional(TimeSpan::parse));
        ModelQuery select = new ModelQuery(place, query, references(outline, place), outline, names);
        TableRules rules = TableRules.read(header, column, query.dialect());
        Model.Options options = new Model.Options(
                header.get("time_column").optional(column),
                TableRules.columns(header.get("partition_by"), column),
                watermark(header.get("watermark")));
        return new Draft(new Model(name, kind, select, schedule, rules, ModelReads.NONE, options), header);
    }

    /** Returns only the line breaks of a text, so that what follows it keeps its line number. */
    private static String lineEnds(String text) {
        return text.replaceAll("[^\n]", "");
    }

    private static void check(DeclaredKind kind, YamlValue header) {
        for (YamlValue entry : header.entries()) {
            if (!kind.takes(entry.name())) {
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

    private static QueryOutline.Select outline(SqlText query, FileLine place, Function<SqlText, QueryOutline> parser) {
        if (query.tokens().isEmpty()) {
            throw place.error("there is no query. A model is one SELECT.");
        }
        QueryOutline outline = parser.apply(query);
        if (outline instanceof QueryOutline.Invalid invalid) {
            throw place.atLine(invalid.line())
                    .error(invalid.message() + ". A model is one plain SELECT, without templates."
                            + (query.normalized().matches("(?s).*\\{ \\{ (ref|source) \\(.*")
                                    ? " Name an input as schema.table."
                                    : ""));
        }
        QueryOutline.Select select = (QueryOutline.Select) outline;
        if (!select.outsideReads().isEmpty()) {
            QueryOutline.Reference read = select.outsideReads().get(0);
            throw place.atLine(read.line())
                    .error(
                            read.name()
                                    + " reads data that no receipt can follow. Make it a source in varve.yaml, and select from that.");
        }
        return select;
    }

    private static Map<TableName, Integer> references(QueryOutline.Select outline, FileLine place) {
        Map<TableName, Integer> references = new TreeMap<>();
        for (QueryOutline.Reference table : outline.tables()) {
            references.putIfAbsent(
                    TableName.tryParse(table.name())
                            .orElseThrow(() -> place.atLine(table.line())
                                    .error(Words.quote(table.name())
                                            + " is not a table name. Write table or schema.table.")),
                    table.line());
        }
        return references;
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
