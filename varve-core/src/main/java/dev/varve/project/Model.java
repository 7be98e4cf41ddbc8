package dev.varve.project;

import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table that a query computes. */
public record Model(
        TableName name,
        DeclaredKind kind,
        ModelQuery query,
        Schedule schedule,
        TableRules rules,
        ModelReads reads,
        Options options)
        implements TableDefinition {
    /**
     * What decides which slices there are, besides the inputs.
     *
     * @param grain {@link Grain#WHOLE} if the model has no slices
     */
    public record Schedule(Grain grain, Optional<Slice> start, boolean sparse, Optional<TimeSpan> freezeAfter) {
        public static Schedule of(Grain grain) {
            return new Schedule(grain, Optional.empty(), false, Optional.empty());
        }

        public Schedule at(Grain other) {
            return new Schedule(other, start, sparse, freezeAfter);
        }
    }

    /**
     * The settings that a source does not have, and that neither {@link Schedule} nor {@link ModelReads} holds.
     *
     * @param types the columns that are declared with a type
     */
    public record Options(
            Optional<String> timeColumn,
            List<String> partitionBy,
            Optional<Watermark> watermark,
            Schema types,
            Optional<History> history) {
        public static final Options NONE =
                new Options(Optional.empty(), List.of(), Optional.empty(), Schema.EMPTY, Optional.empty());
    }

    /** What an scd2 takes for the time before its first slice: a table's rows, and the columns that say when each held. */
    public record History(ModelQuery rows, String validFrom, String validTo) {}

    /** @param lookback a length of time, or a plain number for a numeric column */
    public record Watermark(String column, Optional<String> lookback) {}

    @Override
    public FileLine place() {
        return query.place();
    }

    @Override
    public Grain grain() {
        return schedule.grain();
    }

    @Override
    public Grain tableGrain() {
        return kind.storesSlices() ? grain() : Grain.WHOLE;
    }

    @Override
    public boolean quarantines() {
        return rules.quarantines();
    }

    @Override
    public SqlDialect dialect() {
        return query.sql().dialect();
    }

    @Override
    public Map<TableName, Integer> references() {
        Map<TableName, Integer> references = new TreeMap<>();
        statements().forEach(statement -> statement.references().forEach(references::putIfAbsent));
        references.remove(name);
        return references;
    }

    /** Its query, the conditions of its checks, and what reads its earlier history. */
    public Stream<ModelQuery> statements() {
        return Stream.of(
                        Stream.of(query),
                        rules.checks().stream().map(Expectation.Check::condition),
                        options.history().map(History::rows).stream())
                .flatMap(some -> some);
    }

    @Override
    public boolean isView() {
        return kind == DeclaredKind.VIEW;
    }

    Model with(Schedule otherSchedule, ModelReads otherReads) {
        return new Model(name, kind, query, otherSchedule, rules, otherReads, options);
    }

    /** Returns this model, restored from a recipe, with today's values of the settings that decide its range and that no recipe holds. */
    public Model scheduledLike(Model today) {
        return with(today.schedule.at(grain()), reads.withOptional(today.reads.optional()));
    }
}
