package dev.varve.lake.catalog;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.Engine;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** For a {@code by} read, takes a digest of the input's rows in each of the model's slices, with one grouped scan. */
public record GroupDigests(Catalog catalog, Function<SqlDialect, Engine> engines, ZoneId zone) {
    /** Begins each digest. This is a stored format. */
    public static final String PREFIX = "u";

    /** @param untimed how many rows have no time, and so lie in no slice */
    public record Groups(Map<Slice, String> bySlice, long untimed) {}

    public Groups of(ResolvedModel resolved, Input input) {
        TableSnapshot table = catalog.snapshot(input.table());
        String column = resolved.model().reads().by(input.table()).orElseThrow();
        List<Slice> slices = new InputTimeline(input, table.state(), zone).slices(Window.LATEST);
        Map<Slice, BigInteger> sums = new TreeMap<>();
        long untimed = 0;
        try (EngineSession session = engines.apply(resolved.model().dialect()).open(zone)) {
            Relation rows = InputRows.in(Window.LATEST, input, session.scan(catalog.scan(table, table.files(slices))))
                    .only(resolved::sees);
            for (Row row : session.query(InputRows.digests(
                    rows, column, resolved.model().grain(), rows.schema().filter(input.used()::byQuery)))) {
                if (row.isNull(0)) {
                    untimed = row.number(1);
                } else {
                    // No engine knows the calendar, so a week comes as its days, and a quarter or a year as its months.
                    sums.merge(
                            sliceOf((Instant) requireNonNull(row.values().get(0)), resolved),
                            new BigInteger(row.text(2)),
                            BigInteger::add);
                }
            }
        } catch (Failure e) {
            throw new Failure("Cannot read %s by %s. %s".formatted(input.table(), column, e.getMessage()), e);
        }
        Map<Slice, String> digests = new TreeMap<>();
        sums.forEach((slice, sum) -> digests.put(slice, PREFIX + sum));
        return new Groups(digests, untimed);
    }

    private Slice sliceOf(Instant start, ResolvedModel resolved) {
        Slice slice = resolved.model().grain().at(start, zone);
        if (!slice.hasOrdinaryYear()) {
            throw new Failure(
                    "It has a time in the year %s, and a slice's year lies between 1 and 9999. Correct it or filter it out; milliseconds that are taken for seconds give such years."
                            .formatted(slice.first().getYear()));
        }
        return slice;
    }
}
