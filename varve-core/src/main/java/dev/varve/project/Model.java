package dev.varve.project;

import dev.varve.value.Grain;
import dev.varve.value.Slice;
import dev.varve.value.Span;
import dev.varve.value.SqlText;
import dev.varve.value.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table that a query computes.
 *
 * @param query its lines are those of its file
 * @param references the tables that the query names, each with its first line
 * @param names every word of the file that could name a column
 * @param grain of the slices that it computes; {@link Grain#WHOLE} if it has none
 */
public record Model(
        TableName name,
        Place place,
        Kind kind,
        SqlText query,
        Map<TableName, Integer> references,
        boolean usesWholeRows,
        Set<String> names,
        Grain grain,
        Rules rules,
        Reads reads,
        Schedule schedule,
        Optional<String> timeColumn,
        List<String> partitionBy,
        Optional<Watermark> watermark)
        implements Definition {
    public enum Kind {
        SNAPSHOT,
        INTERVAL,
        APPEND,
        TABLE,
        MERGE,
        SCD2,
        VIEW
    }

    /** What decides which slices there are, besides the inputs. */
    public record Schedule(Optional<Slice> start, boolean sparse, Optional<Span> freezeAfter) {}

    /** @param lookback a length of time, or a plain number for a numeric column */
    public record Watermark(String column, Optional<String> lookback) {}

    @Override
    public Grain tableGrain() {
        return kind == Kind.SCD2 ? Grain.WHOLE : grain;
    }

    @Override
    public boolean quarantines() {
        return rules.quarantines();
    }

    public boolean isView() {
        return kind == Kind.VIEW;
    }

    Model with(Grain resolvedGrain, Reads resolvedReads) {
        return new Model(
                name,
                place,
                kind,
                query,
                references,
                usesWholeRows,
                names,
                resolvedGrain,
                rules,
                resolvedReads,
                schedule,
                timeColumn,
                partitionBy,
                watermark);
    }
}
