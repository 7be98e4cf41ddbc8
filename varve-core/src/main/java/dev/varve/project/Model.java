package dev.varve.project;

import dev.varve.value.Grain;
import dev.varve.value.QueryOutline;
import dev.varve.value.Slice;
import dev.varve.value.Span;
import dev.varve.value.SqlDialect;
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
 * @param outline what the engine's parser found in the query
 * @param names every word of the file that could name a column
 * @param grain of the slices that it computes; {@link Grain#WHOLE} if it has none
 */
public record Model(
        TableName name,
        Place place,
        Kind kind,
        SqlText query,
        Map<TableName, Integer> references,
        QueryOutline.Select outline,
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

    /** A model as a recipe recalls it: enough to compute a slice whose reads are known. */
    public static Model remembered(
            TableName name,
            Kind kind,
            Grain grain,
            SqlText query,
            Rules rules,
            Reads reads,
            Optional<String> timeColumn) {
        return new Model(
                name,
                new Place("the recorded query of " + name, 1),
                kind,
                query,
                Map.of(),
                new QueryOutline.Select(List.of(), List.of(), false, Set.of(), Set.of(), false),
                Set.of(),
                grain,
                rules,
                reads,
                new Schedule(Optional.empty(), false, Optional.empty()),
                timeColumn,
                List.of(),
                Optional.empty());
    }

    @Override
    public Grain tableGrain() {
        return kind == Kind.SCD2 ? Grain.WHOLE : grain;
    }

    @Override
    public boolean quarantines() {
        return rules.quarantines();
    }

    @Override
    public SqlDialect dialect() {
        return query.dialect();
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
                outline,
                names,
                resolvedGrain,
                rules,
                resolvedReads,
                schedule,
                timeColumn,
                partitionBy,
                watermark);
    }

    /** A model as a recipe recalls it, with the settings of today's that decide its range and that no recipe holds. */
    public Model scheduledLike(Model today) {
        return new Model(
                name,
                place,
                kind,
                query,
                references,
                outline,
                names,
                grain,
                rules,
                new Reads(reads.inputs(), reads.views(), reads.read(), today.reads.optional(), reads.follows()),
                today.schedule,
                timeColumn,
                partitionBy,
                watermark);
    }
}
