package dev.varve.project;

import static java.util.Objects.requireNonNull;

import dev.varve.project.Model.Kind;
import dev.varve.value.Grain;
import dev.varve.value.QueryOutline;
import dev.varve.value.Slice;
import dev.varve.value.Span;
import dev.varve.value.SqlDialect;
import dev.varve.value.SqlText;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.EnumSet;
import java.util.HashMap;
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
    private static final Set<Kind> SLICED = EnumSet.of(Kind.SNAPSHOT, Kind.INTERVAL, Kind.APPEND);
    private static final Set<Kind> BY_SLICE = EnumSet.of(Kind.SNAPSHOT, Kind.INTERVAL, Kind.APPEND, Kind.SCD2);
    private static final Set<Kind> STORED = EnumSet.complementOf(EnumSet.of(Kind.VIEW));
    private static final Map<String, Set<Kind>> KEYS = keys();

    /** A model whose inputs are not resolved yet, and the header that says how. */
    record Draft(Model model, Setting header) {}

    private ModelReader() {}

    private static Map<String, Set<Kind>> keys() {
        Map<String, Set<Kind>> keys = new HashMap<>();
        Stream.of("kind", "engine", "description").forEach(key -> keys.put(key, EnumSet.allOf(Kind.class)));
        Stream.of("key", "expect", "cluster_by", "change_feed", "read", "optional", "start")
                .forEach(key -> keys.put(key, STORED));
        Stream.of("order_by", "delete_when", "partition_by", "watermark")
                .forEach(key -> keys.put(key, EnumSet.of(Kind.MERGE)));
        Stream.of("grain", "freeze_after").forEach(key -> keys.put(key, BY_SLICE));
        keys.put("keep", SLICED);
        keys.put("sparse", EnumSet.of(Kind.SNAPSHOT, Kind.INTERVAL, Kind.SCD2));
        keys.put("follows", EnumSet.of(Kind.APPEND, Kind.MERGE));
        keys.put("time_column", EnumSet.of(Kind.INTERVAL));
        return keys;
    }

    static Draft read(
            TableName name, String file, String text, SqlDialect usual, Function<SqlText, QueryOutline> parser) {
        Place place = new Place(file, 1);
        Matcher found = HEADER.matcher(text);
        boolean hasHeader = found.find()
                && new SqlText(text.substring(0, found.start())).tokens().isEmpty();
        if (!hasHeader && text.matches("(?s).*/\\*\\s*-*\\s+kind: .*")) {
            throw place.mistake("the settings must come before the query, between /*--- and ---*/.");
        }
        String yaml = hasHeader ? lineEnds(text.substring(0, found.start())) + found.group(1) : "";
        Setting header = Setting.parse(file, yaml, UnaryOperator.identity()).allow(KEYS.keySet());
        SqlText query = SqlText.query(
                hasHeader ? lineEnds(text.substring(0, found.end())) + text.substring(found.end()) : text,
                header.get("engine").choice(usual));
        Kind kind = header.get("kind").choice(Kind.TABLE);
        check(kind, header);
        QueryOutline.Select outline = outline(query, place, parser);
        Set<String> names = new HashSet<>(query.names());
        names.addAll(List.of(yaml.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}_]+")));
        UnaryOperator<String> column = given -> given.toLowerCase(Locale.ROOT);
        Grain grain = header.get("grain")
                .oneOf(List.of(Grain.DAY, Grain.HOUR, Grain.MONTH), Words::of)
                .orElse(BY_SLICE.contains(kind) ? Grain.DAY : Grain.WHOLE);
        Model.Schedule schedule = new Model.Schedule(
                header.get("start").optional(Slice::parse),
                header.get("sparse").flag().orElse(false),
                header.get("freeze_after").optional(Span::parse));
        return new Draft(
                new Model(
                        name,
                        place,
                        kind,
                        query,
                        references(outline, place),
                        outline,
                        names,
                        grain,
                        Rules.read(header, column, query.dialect()),
                        Reads.NONE,
                        schedule,
                        header.get("time_column").optional(column),
                        Rules.columns(header.get("partition_by"), column),
                        watermark(header.get("watermark"))),
                header);
    }

    /** Stands in for a text, so that what follows keeps its line number. */
    private static String lineEnds(String text) {
        return text.replaceAll("[^\n]", "");
    }

    private static void check(Kind kind, Setting header) {
        for (Setting entry : header.entries()) {
            Set<Kind> kinds = requireNonNull(KEYS.get(entry.name()));
            if (!kinds.contains(kind)) {
                entry.refuse("does not apply to the kind %s, only to %s."
                        .formatted(
                                Words.of(kind),
                                Words.list(kinds.stream().map(Words::of).toList())));
            }
        }
        if ((kind == Kind.MERGE || kind == Kind.SCD2)
                && header.get("key").items().isEmpty()) {
            throw header.get("kind").mistake("the kind " + Words.of(kind) + " needs a key.");
        }
    }

    private static QueryOutline.Select outline(SqlText query, Place place, Function<SqlText, QueryOutline> parser) {
        if (query.tokens().isEmpty()) {
            throw place.mistake("there is no query. A model is one SELECT.");
        }
        QueryOutline outline = parser.apply(query);
        if (outline instanceof QueryOutline.Invalid invalid) {
            throw place.atLine(invalid.line())
                    .mistake(invalid.message() + ". A model is one plain SELECT, without templates.");
        }
        QueryOutline.Select select = (QueryOutline.Select) outline;
        if (!select.outsideReads().isEmpty()) {
            QueryOutline.Reference read = select.outsideReads().get(0);
            throw place.atLine(read.line())
                    .mistake(
                            read.name()
                                    + " reads data that no receipt can follow. Make it a source in varve.yaml, and select from that.");
        }
        return select;
    }

    private static Map<TableName, Integer> references(QueryOutline.Select outline, Place place) {
        Map<TableName, Integer> references = new TreeMap<>();
        for (QueryOutline.Reference table : outline.tables()) {
            references.putIfAbsent(
                    TableName.tryParse(table.name())
                            .orElseThrow(() -> place.atLine(table.line())
                                    .mistake(Words.quote(table.name())
                                            + " is not a table name. Write table or schema.table.")),
                    table.line());
        }
        return references;
    }

    static Optional<Model.Watermark> watermark(Setting watermark) {
        if (!watermark.allow(List.of("column", "lookback")).isGiven()) {
            return Optional.empty();
        }
        return Optional.of(new Model.Watermark(
                watermark.get("column").text(),
                watermark
                        .get("lookback")
                        .optional(text -> text.matches("\\d{1,18}")
                                ? text
                                : Span.parse(text).toString())));
    }
}
