package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import dev.varve.value.Column;
import dev.varve.value.Digest;
import dev.varve.value.Grain;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Span;
import dev.varve.value.Sql;
import dev.varve.value.SqlText;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table that is loaded from files, or else from a feed, and then no file matches its landing. */
public record Source(
        TableName name,
        Place place,
        Landing landing,
        Optional<Feed> feed,
        Delivery delivery,
        Intake intake,
        Rules rules,
        Optional<String> eventTime,
        Optional<Span> validFor,
        Optional<Span> freshWithin,
        Optional<RejectLimit> maxRejects)
        implements Definition {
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

        return new Source(
                name,
                new Place("", 0),
                Landing.NONE,
                Optional.empty(),
                Delivery.STATIC,
                Intake.plain(columns),
                Rules.NONE,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }

    @Override
    public Grain tableGrain() {
        return delivery == Delivery.STATIC
                ? Grain.WHOLE
                : landing.files().grain().orElse(Grain.DAY);
    }

    @Override
    public boolean quarantines() {
        return intake.onBadRow() == Intake.OnBadRow.QUARANTINE || rules.quarantines();
    }

    public boolean is(Intake.Format format) {
        return intake.format().equals(Optional.of(format));
    }

    /** The columns that follow the files' own, less {@code _slice}. */
    public List<Column> systemColumns() {
        return Stream.of(SystemColumns.OP, SystemColumns.FILE, SystemColumns.ROW, SystemColumns.INSERTED_AT)
                .filter(column -> !column.equals(SystemColumns.OP) || delivery == Delivery.CDC)
                .toList();
    }

    /** Whether a key may come only once in a delivery. */
    public boolean hasUniqueKey() {
        return !rules.key().isEmpty() && deliversEverything();
    }

    /** Whether each delivery is the whole truth, so that a key which it lacks counts as deleted. */
    public boolean deliversEverything() {
        return delivery == Delivery.FULL || delivery == Delivery.STATIC;
    }

    /** Whether only a file's content tells one delivery from the next. */
    public boolean isUndatedExport() {
        return delivery == Delivery.FULL && landing.files().grain().isEmpty();
    }

    /**
     * The columns declared {@code timestamp_ntz} that stay {@code timestamp}. A table that has no record of its settings
     * was written when the one meant the other, and an upgrade reloads nothing.
     */
    public Set<String> zonedColumns(TableState stored) {
        return intake.columns().stream()
                .filter(DeclaredColumn::isZoneless)
                .map(DeclaredColumn::name)
                .filter(name -> stored.settings().files().isPresent()
                        ? stored.settings().zonedColumns().contains(name)
                        : stored.schema()
                                .type(name)
                                .filter(type -> type.has(Scalar.TIMESTAMP))
                                .isPresent())
                .collect(toSet());
    }

    /** This source, with {@code timestamp} in place of {@code timestamp_ntz} in these columns. */
    public Source withZoned(Set<String> columns) {
        Intake zoned = intake.withColumns(intake.columns().stream()
                .map(column -> columns.contains(column.name()) ? column.zoned() : column)
                .toList());
        return new Source(
                name, place, landing, feed, delivery, zoned, rules, eventTime, validFor, freshWithin, maxRejects);
    }

    /** The columns that every row must fill. */
    public List<String> required() {
        return Stream.concat(rules.key().stream(), eventTime.stream())
                .distinct()
                .toList();
    }

    /** A hash of the settings that shape rows. Receipts store it, so a setting at its default must not count. */
    public String shape(ZoneId zone) {
        Map<String, String> parts = new TreeMap<>(intake.shape());
        parts.put("delivery", Words.of(delivery));
        parts.put("key", Sql.names(rules.key()));
        parts.put("event_time", eventTime.orElse(""));
        parts.put("expect", new SqlText(rules.binding()).normalized());
        parts.put("timezone", zone.normalized().getId());
        parts.values().removeIf(String::isEmpty);
        return Digest.of(Json.object(parts).toString());
    }
}
