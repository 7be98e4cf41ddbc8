package dev.varve.pipeline.build;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.engine.Row;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds where the rows go that {@code time_column} leaves out of a slice. Each event lies in the span of exactly one slice, so each slice answers for its own: it runs the query
 * over those alone, and then asks of each other slice in which rows land whether that reads the events which made them.
 */
final class SpillFinder {
    private static final Instant FIRST_TIME = Instant.parse("0001-01-02T00:00:00Z");
    private static final Instant LAST_TIME = Instant.parse("9999-12-30T00:00:00Z");

    private final SliceQuery query;
    private final ResolvedModel resolved;
    private final ModelPlan.Build build;
    private final String column;
    private final Window own;
    private final List<Input> timed;

    /** The other slices in which some rows lie, and whether any has no time. */
    private record Landing(NavigableSet<Slice> slices, boolean untimed) {}

    SpillFinder(SliceQuery query, ModelPlan.Build build, String column) {
        this.query = query;
        this.resolved = query.resolved();
        this.build = build;
        this.column = column;
        this.own = Window.of(Window.Mode.EVENTS, build.slice(), resolved.zone());
        this.timed = resolved.queriedInputs().stream()
                .filter(input -> resolved.mode(input) != Window.Mode.AS_OF)
                .toList();
    }

    Spills find() {
        if (timed.isEmpty()
                && resolved.queriedInputs().stream()
                        .noneMatch(input ->
                                input.isSliced() && !resolved.model().reads().isLatest(input.table()))) {
            // Every slice reads the same rows.
            return Spills.NONE;
        }
        Landing all = landing(over(input -> own));
        if (timed.isEmpty() || (all.slices.isEmpty() && !all.untimed)) {
            return spills(Set.of(), all.slices, all.untimed);
        }
        // What the query gives without any event, as from a calendar, is the same in every slice.
        Relation anyway = query.context()
                .scan(query.context().write(over(input -> new Window(own.mode(), own.from(), own.from()))));
        Map<Map<Input, Window>, Landing> known = new HashMap<>();
        Function<Function<Input, Window>, Landing> landingOf = windows -> known.computeIfAbsent(
                timed.stream().collect(toMap(input -> input, windows)),
                any -> landing(over(windows).except(anyway)));
        Landing ofOwn = landingOf.apply(input -> own);
        Map<Boolean, List<Slice>> byLost = ofOwn.slices.stream()
                .collect(Collectors.partitioningBy(other ->
                        landingOf.apply(input -> unseenBy(other, input)).slices.contains(other)));
        return spills(
                byLost.getOrDefault(false, List.of()),
                new TreeSet<>(byLost.getOrDefault(true, List.of())),
                ofOwn.untimed);
    }

    private Spills spills(Collection<Slice> held, NavigableSet<Slice> unheld, boolean untimed) {
        Stream<Slice> ends = Stream.of(unheld.headSet(build.slice(), false), unheld.tailSet(build.slice(), false))
                .filter(side -> !side.isEmpty())
                .flatMap(side -> Stream.of(side.first(), side.last()));
        return new Spills(List.copyOf(held), ends.distinct().toList(), untimed);
    }

    /** Returns the part of this slice's span that another slice does not read of an input. */
    private Window unseenBy(Slice other, Input input) {
        Window seen = resolved.window(input, other);
        UnaryOperator<Instant> clamped =
                time -> Collections.min(List.of(own.until(), Collections.max(List.of(own.from(), time))));
        return other.compareTo(build.slice()) > 0
                ? new Window(own.mode(), own.from(), clamped.apply(seen.from()))
                : new Window(own.mode(), clamped.apply(seen.until()), own.until());
    }

    /** Binds the query to a part of each input's events. */
    private Relation over(Function<Input, Window> part) {
        Map<TableName, Relation> inputs =
                query.views().rows(query.context(), build.origin().inputs());
        for (Input input : timed) {
            String time = resolved.model()
                    .reads()
                    .by(input.table())
                    .or(() -> input.loaded().flatMap(Input.Loaded::eventTime))
                    .orElse(SystemColumns.SLICE);
            inputs.computeIfPresent(
                    input.table(),
                    (table, rows) -> rows.schema().has(time) ? InputRows.during(part.apply(input), time, rows) : rows);
        }
        return query.bind(build, inputs, resolved.parameters(build.slice()));
    }

    private Landing landing(Relation rows) {
        String time = InputRows.time(column, rows.schema());
        String quarters = """
            SELECT DISTINCT CAST(floor(epoch(CASE WHEN %s < %s THEN %2$s WHEN %1$s > %s THEN %3$s ELSE %1$s END) / %s) AS BIGINT)
            FROM %s AS q WHERE %1$s IS NULL OR %1$s < %s OR %1$s >= %s""".formatted(
                        time,
                        Sql.literal(FIRST_TIME),
                        Sql.literal(LAST_TIME),
                        EventHours.QUARTER_SECONDS,
                        rows.from(),
                        Sql.literal(own.from()),
                        Sql.literal(own.until()));
        List<Row> found = query.context().session().query(quarters);
        return new Landing(
                found.stream()
                        .filter(row -> !row.isNull(0))
                        .map(row -> resolved.model()
                                .grain()
                                .at(Instant.ofEpochSecond(row.number(0) * EventHours.QUARTER_SECONDS), resolved.zone()))
                        .collect(toCollection(TreeSet::new)),
                found.stream().anyMatch(row -> row.isNull(0)));
    }
}
