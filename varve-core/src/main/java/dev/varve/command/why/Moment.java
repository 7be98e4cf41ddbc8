package dev.varve.command.why;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** One state of the whole lake: now, at a tag, at a time, or as a rebuild would leave it. */
final class Moment {
    private final CommitTimes times;
    private final ZoneId zone;
    private final ToLongFunction<TableName> numbers;
    private final Optional<ExpectedTables> rebuilt;
    private final Map<Instant, Moment> past;
    private final Map<List<Object>, TableVersion> tables = new HashMap<>();

    private Moment(
            CommitTimes times,
            ZoneId zone,
            ToLongFunction<TableName> numbers,
            Optional<ExpectedTables> rebuilt,
            Map<Instant, Moment> past) {
        this.times = times;
        this.zone = zone;
        this.numbers = numbers;
        this.rebuilt = rebuilt;
        this.past = past;
    }

    static Moment now(Catalog catalog, ZoneId zone) {
        return new Moment(
                new CommitTimes(catalog),
                zone,
                table -> catalog.snapshot(table).version(),
                Optional.empty(),
                new HashMap<>());
    }

    Moment at(Tags.Tag tag) {
        return new Moment(
                times, zone, table -> tag.versionOf(catalog().snapshot(table)).orElse(-1L), Optional.empty(), past);
    }

    Moment at(Instant time) {
        return past.computeIfAbsent(
                time, any -> new Moment(times, zone, table -> times.versionAt(table, time), Optional.empty(), past));
    }

    Moment after(ExpectedTables rebuild) {
        return new Moment(times, zone, numbers, Optional.of(rebuild), past);
    }

    Catalog catalog() {
        return times.catalog();
    }

    CommitTimes times() {
        return times;
    }

    ZoneId zone() {
        return zone;
    }

    /** @throws MissingVersion if vacuum has removed the log that would tell */
    TableVersion table(TableName name) {
        return tables.computeIfAbsent(List.of(name), any -> {
            TableSnapshot stored = catalog().snapshot(name, numbers.applyAsLong(name));
            return new TableVersion(
                    this, stored, rebuilt.map(expected -> expected.state(name)).orElse(stored.state()));
        });
    }

    /** Returns any version of a table, within the lake as it was when that was committed. */
    TableVersion version(TableSnapshot stored) {
        Moment then =
                times.commitOf(stored.name(), stored.version()).map(this::at).orElse(this);
        return then.tables.computeIfAbsent(
                List.of(stored.name(), stored.version()), any -> new TableVersion(then, stored, stored.state()));
    }
}
