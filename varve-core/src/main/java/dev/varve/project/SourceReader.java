package dev.varve.project;

import dev.varve.project.Source.Delivery;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.TimeSpan;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads one entry of {@code sources:}. */
final class SourceReader {
    private static final List<String> KEYS = Stream.of(
                    List.of(
                            "files",
                            "delta",
                            "slice_by",
                            "kafka",
                            "jdbc",
                            "python",
                            "watermark",
                            "exclude",
                            "ready",
                            "pick",
                            "same_name",
                            "engine",
                            "delivery",
                            "event_time",
                            "valid_for",
                            "fresh_within",
                            "every",
                            "except",
                            "max_rejects"),
                    TableRules.KEYS,
                    IntakeSettings.KEYS,
                    FileDialect.KEYS,
                    TablePosition.KEYS)
            .flatMap(List::stream)
            .toList();

    private SourceReader() {}

    static Source read(TableName name, YamlValue entry, QueryReader queries, BusinessCalendar calendar) {
        entry.get("slice_by").refuse("applies to a delta source. The slices of files come from {date} in their names.");
        entry.allow(KEYS);
        Optional<Feed> feed = Feed.read(entry);
        if (feed.isEmpty() && !entry.get("files").isGiven()) {
            throw entry.error(name + " needs files, such as files: landing/" + name.table() + "_{date}.csv.");
        }
        IntakeSettings intake = IntakeSettings.read(entry);
        UnaryOperator<String> column = text -> columnName(text, intake);
        boolean changes = !SourceFormat.changeLog(intake.format()).isPlain();
        Delivery delivery = entry.get("delivery").choice(changes ? Delivery.CDC : Delivery.FULL);
        if (intake.format()
                .filter(format -> format != SourceFormat.JSON && format != SourceFormat.XML)
                .isPresent()) {
            entry.get("records").refuse("applies only to the formats json and xml.");
        }
        if (changes && delivery != Delivery.CDC) {
            entry.get("delivery").refuse("must be cdc for this format. Remove it.");
        }
        Function<String, FilePattern> pattern =
                text -> FilePattern.parse(text).in(intake.timezone().orElse(ZoneOffset.UTC), calendar);
        Cadence cadence =
                Cadence.read(entry, entry.get("files").optional(pattern).flatMap(FilePattern::grain), calendar);
        LandingSettings landing = feed.isPresent()
                ? LandingSettings.NONE
                : new LandingSettings(
                        entry.get("files").as(pattern),
                        entry.get("exclude").items().stream()
                                .map(item -> item.as(FilePattern::parse))
                                .toList(),
                        entry.get("ready").optional(pattern),
                        entry.get("pick").choice(LandingSettings.Pick.class),
                        entry.get("same_name").choice(LandingSettings.SameName.class),
                        cadence,
                        entry.get("engine").choice(SqlDialect.DUCKDB) == SqlDialect.SPARK);
        Source source = new Source(
                name,
                entry.place(),
                landing,
                feed,
                delivery,
                intake,
                TableRules.read(entry, column, SqlDialect.DUCKDB, queries, false),
                entry.get("event_time").optional(column),
                entry.get("valid_for").optional(TimeSpan::parse),
                entry.get("fresh_within").optional(TimeSpan::parse),
                entry.get("max_rejects").optional(RowLimit::parse),
                ModelReads.NONE);
        feed.ifPresent(given -> check(given, source, entry));
        check(source, entry);
        return source;
    }

    private static void check(Feed feed, Source source, YamlValue entry) {
        Stream.of(List.of("files", "exclude", "ready", "pick", "engine"), FileDialect.KEYS, TablePosition.KEYS)
                .flatMap(List::stream)
                .filter(key -> !key.equals("decimal") && !key.equals("locale"))
                .forEach(key -> entry.get(key).refuse("applies to files, and this source reads " + feed + "."));
        boolean kafka = feed.type() == Feed.Type.KAFKA;
        if (!kafka || !(source.is(SourceFormat.JSON) || source.is(SourceFormat.DEBEZIUM))) {
            entry.get("format")
                    .refuse(
                            kafka
                                    ? "must be json or debezium for a topic."
                                    : "does not apply to a database, or to Python.");
        }
        if (!feed.isWhole() && !source.rules().maxDrops().isEmpty()) {
            throw entry.get("expect")
                    .error(
                            "max_drop compares whole slices, and %s comes in batches. Put it on a model that reads this source."
                                    .formatted(feed));
        }
        if (feed.isWhole() != source.deliversEverything()) {
            throw entry.error(
                    feed.isWhole()
                            ? source.name()
                                    + " holds changes or events, and needs a watermark to find the new ones, such as watermark: {column: updated_at, lookback: 1d}."
                            : source.name() + " takes only what is new, so its delivery must be events, delta or cdc.");
        }
    }

    /** A column may be named by any of its spellings. */
    private static String columnName(String text, IntakeSettings intake) {
        if (SystemColumns.includes(text)) {
            return text.toLowerCase(Locale.ROOT);
        }
        if (ColumnNames.normalize(text).isEmpty()) {
            throw new UserError(Words.quote(text) + " is not a column's name.");
        }
        return intake.columnFor(text);
    }

    private static void check(Source source, YamlValue entry) {
        Delivery delivery = source.delivery();
        if (delivery == Delivery.DELTA || delivery == Delivery.CDC) {
            if (source.rules().key().isEmpty()) {
                throw entry.error("%s is a %s source, and needs a key.".formatted(source.name(), Words.of(delivery)));
            }
        } else {
            Stream.of("order_by", "delete_when", "absent")
                    .forEach(key ->
                            entry.get(key).refuse("applies to delta and cdc sources. Set delivery, or remove it."));
        }
        if (delivery != Delivery.EVENTS) {
            entry.get("event_time").refuse("applies to events. Add delivery: events, or remove it.");
        } else if (source.eventTime().isEmpty()) {
            throw entry.error(source.name()
                    + " is an events source, and needs event_time: the column that says when each happened.");
        }
        if (!source.isUndatedLog()) {
            entry.get("same_name").refuse("applies to files of events or changes that have no date in their names.");
        }
        if (delivery != Delivery.FULL) {
            Stream.of("valid_for", "keep").forEach(key -> entry.get(key).refuse("applies only to full sources."));
        }
        KeepPolicy.check(entry.get("keep"), source.tableGrain());
        if (delivery == Delivery.STATIC) {
            entry.get("fresh_within").refuse("needs slices, and a static source has none.");
        }
        for (Expectation.Check check : source.rules().checks()) {
            if (check.counts() && check.condition().sql().hasAny("$" + Globals.TODAY)) {
                throw check.condition()
                        .place()
                        .error(
                                "with $today, every delivery would be loaded again each day. For the date of the delivery, use $slice or $end.");
            }
            if (!source.deliversEverything() && check.condition().references().containsKey(source.name())) {
                throw check.condition()
                        .place()
                        .error(
                                "a delivery holds only a part of %s, so a check cannot look rows up in it. Put the check on a model that reads this source."
                                        .formatted(source.name()));
            }
        }
        if (source.required().stream().anyMatch(SystemColumns::includes)) {
            throw entry.error("key and event_time must be columns of the files.");
        }
        for (DeclaredColumn column : source.intake().columns()) {
            if (source.eventTime().equals(Optional.of(column.name()))
                    && column.type().filter(type -> !type.isTime()).isPresent()) {
                entry.get("event_time")
                        .refuse(
                                "must be a date or a timestamp. For a count since 1970, give the column format: epoch_seconds or epoch_millis.");
            }
        }
    }
}
