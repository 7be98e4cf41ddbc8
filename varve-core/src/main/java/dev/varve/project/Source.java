package dev.varve.project;

import dev.varve.project.changelog.ChangeLogFormat;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.TimeSpan;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A table that is loaded from files or from a feed.
 *
 * @param reads what its checks read
 */
public record Source(
        TableName name,
        FileLine place,
        LandingSettings landing,
        Optional<Feed> feed,
        Delivery delivery,
        IntakeSettings intake,
        TableRules rules,
        Optional<String> eventTime,
        Optional<TimeSpan> validFor,
        Optional<TimeSpan> freshWithin,
        Optional<RowLimit> maxRejects,
        ModelReads reads)
        implements TableDefinition {
    /** What each delivery holds. */
    public enum Delivery {
        FULL,
        DELTA,
        CDC,
        EVENTS,
        STATIC
    }

    /** A source with no settings but these columns, for files that are named one by one. */
    public static Source plain(TableName name, List<DeclaredColumn> columns) {
        return reading(name, IntakeSettings.parse("").withColumns(columns));
    }

    /** A source with no settings but those about reading files, which are given as YAML. */
    public static Source plain(TableName name, String yaml) {
        return reading(name, IntakeSettings.parse(yaml));
    }

    private static Source reading(TableName name, IntakeSettings intake) {
        return new Source(
                name,
                new FileLine("", 0),
                LandingSettings.NONE,
                Optional.empty(),
                Delivery.STATIC,
                intake,
                TableRules.NONE,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                ModelReads.NONE);
    }

    @Override
    public Grain tableGrain() {
        return delivery == Delivery.STATIC
                ? Grain.WHOLE
                : landing.files().grain().orElse(Grain.DAY);
    }

    @Override
    public boolean quarantines() {
        return intake.drift().quarantinesBadRows() || rules.quarantines();
    }

    public boolean is(SourceFormat format) {
        return intake.format().equals(Optional.of(format));
    }

    public boolean loadsOnSpark() {
        return landing.onSpark();
    }

    /** Returns this source with only what the reader of a file needs, which leaves out its checks and all that they read. */
    public Source forReading() {
        return new Source(
                name,
                place,
                landing,
                feed,
                delivery,
                rules.dropsRows() ? intake.withoutTotals() : intake,
                TableRules.ofRows(rules.key(), rules.orderBy(), rules.deleteWhen(), List.of()),
                eventTime,
                validFor,
                freshWithin,
                maxRejects,
                ModelReads.NONE);
    }

    /** Returns this source of events as it must be read for their times alone. */
    public Source forEventTimes(Collection<String> columns) {
        return new Source(
                name,
                place,
                landing,
                feed,
                delivery,
                forReading().intake.strictOnlyOn(eventTime.orElseThrow(), columns),
                TableRules.NONE,
                eventTime,
                validFor,
                freshWithin,
                Optional.empty(),
                ModelReads.NONE);
    }

    public boolean readsTopic() {
        return feed.filter(given -> given.type() == Feed.Type.KAFKA).isPresent();
    }

    /** The columns that follow the files' own, less {@code _slice}. */
    public List<Column> systemColumns() {
        return Stream.of(
                        Stream.of(SystemColumns.OP).filter(any -> delivery == Delivery.CDC),
                        Stream.of(SystemColumns.GIVEN_NULLS)
                                .filter(any -> intake.changes().keepsAbsent()),
                        Stream.of(SystemColumns.OF_SNAPSHOT).filter(any -> marksSnapshots()),
                        Stream.of(SystemColumns.FILE, SystemColumns.ROW, SystemColumns.INSERTED_AT))
                .flatMap(some -> some)
                .toList();
    }

    /** Only where rows may be ordered by a position does it matter which came from a snapshot. */
    public boolean marksSnapshots() {
        return is(SourceFormat.DEBEZIUM)
                && !(rules.orderBy().isEmpty() && intake.changes().metadata().isEmpty());
    }

    /** Returns whether a key may come only once in a delivery. */
    public boolean hasUniqueKey() {
        return !rules.key().isEmpty() && deliversEverything();
    }

    /** Returns whether a row's fate depends on the other rows of its delivery, so that all of its files must be read together. */
    public boolean comparesRows() {
        return hasUniqueKey() || rules.checks().stream().anyMatch(check -> check.comparesRowsOf(name));
    }

    /** Returns whether each delivery is the whole truth, so that a key which it lacks counts as deleted. */
    public boolean deliversEverything() {
        return delivery == Delivery.FULL || delivery == Delivery.STATIC;
    }

    /** Returns whether only a file's content tells one delivery from the next. */
    public boolean isUndatedExport() {
        return delivery == Delivery.FULL && landing.files().grain().isEmpty();
    }

    /** Returns whether its files hold events or changes, and a new one may come under the name of an old one. */
    public boolean isUndatedLog() {
        return !deliversEverything()
                && feed.isEmpty()
                && landing.files().grain().isEmpty()
                && !changeLogFormat().namesItsFiles();
    }

    public Source withColumns(UnaryOperator<DeclaredColumn> change) {
        return with(
                landing,
                feed,
                intake.withColumns(intake.columns().stream().map(change).toList()),
                reads);
    }

    public ChangeLogFormat changeLogFormat() {
        return SourceFormat.changeLog(intake.format());
    }

    /** The patterns of its files, and of the marker that says that they are ready. */
    public Stream<FilePattern> patterns() {
        return Stream.concat(Stream.of(landing.files()), landing.ready().stream());
    }

    Source with(LandingSettings files, Optional<Feed> otherFeed, IntakeSettings otherIntake, ModelReads otherReads) {
        return new Source(
                name,
                place,
                files,
                otherFeed,
                delivery,
                otherIntake,
                rules,
                eventTime,
                validFor,
                freshWithin,
                maxRejects,
                otherReads);
    }

    /** Returns its checks as a model without a query. They read other tables as a snapshot would on the date of the delivery. */
    public Model checksAsModel() {
        return new Model(
                name,
                delivery == Delivery.STATIC ? DeclaredKind.TABLE : DeclaredKind.SNAPSHOT,
                new ModelQuery(place, new SqlText(""), Map.of(), QueryOutline.Select.NOTHING, Set.of()),
                Model.Schedule.of(tableGrain()),
                TableRules.ofRows(List.of(), List.of(), Optional.empty(), rules.expect()),
                reads,
                Model.Options.NONE);
    }

    @Override
    public Map<TableName, Integer> references() {
        return checksAsModel().references();
    }

    /** The columns that every row must fill. */
    public List<String> required() {
        return Stream.concat(rules.key().stream(), eventTime.stream())
                .distinct()
                .toList();
    }

    /** A hash of the settings that shape rows. Receipts store it, so a setting at its default must not count. */
    public String settingsHash(ZoneId zone) {
        Map<String, String> parts = new TreeMap<>(intake.hashedSettings());
        parts.put(
                "path",
                landing.files().columns().isEmpty()
                        ? ""
                        : landing.files()
                                .toString()
                                .substring(landing.files().base().length()));
        parts.put("delivery", Words.of(delivery));
        parts.put("key", Sql.names(rules.key()));
        parts.put("event_time", eventTime.orElse(""));
        parts.put("expect", new SqlText(rules.hashedChecks()).normalized());
        parts.put("timezone", zone.normalized().getId());
        parts.values().removeIf(String::isEmpty);
        return Digest.of(Json.object(parts).toString());
    }

    public boolean deliversChanges() {
        return delivery == Delivery.DELTA || delivery == Delivery.CDC;
    }
}
