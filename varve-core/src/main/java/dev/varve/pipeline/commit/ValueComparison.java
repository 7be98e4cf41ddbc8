package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.Row;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares two sets of rows with the same columns, whatever their order. It is exact: nulls, NaNs and the sign of a zero count as values, and so does
 * how often a row comes. Hashes only choose what to compare.
 */
public final class ValueComparison {
    /** After this many comparisons, the columns that are left count as changed. */
    private static final int MOST_TRIES = 24;

    private final EngineSession session;
    private final Relation before;
    private final Relation after;
    private int tries;

    public ValueComparison(EngineSession session, Relation before, Relation after) {
        this.session = session;
        this.before = before;
        this.after = after;
    }

    /**
     * Returns columns whose values, taken together, are the same on both sides. Where values have swapped rows, each column alone is the same and
     * there is a choice; the earlier column then wins.
     */
    public List<String> sameColumns(List<String> columns) {
        if (columns.isEmpty()) {
            return columns;
        }
        String sums = "SELECT " + sums(columns) + " FROM ";
        List<Row> sides = session.query(Sql.union(List.of(sums + before.from(), sums + after.from())));
        List<String> same = new ArrayList<>();
        extend(same, candidates(columns, sides));
        return same;
    }

    private String sums(List<String> columns) {
        return columns.stream()
                .map(column ->
                        "CAST(sum(hash(%s)) AS VARCHAR)".formatted(forms(column).get(0)))
                .collect(joining(", "));
    }

    private static List<String> candidates(List<String> columns, List<Row> sums) {
        return IntStream.range(0, columns.size())
                .filter(i -> Objects.equals(
                        sums.get(0).values().get(i), sums.get(1).values().get(i)))
                .mapToObj(columns::get)
                .toList();
    }

    /** As {@link #sameColumns}, for each slice of a batch by its position. One whose values have swapped rows is left out. */
    public Map<Integer, List<String>> sameColumnsOfEach(List<String> columns) {
        Map<List<String>, Set<Integer>> byCandidates = new HashMap<>();
        session
                .query(Sql.union(Stream.of(before, after)
                        .map(side -> "SELECT %s, %s FROM %s GROUP BY %2$s"
                                .formatted(sums(columns), BatchRows.OWN, side.from()))
                        .toList()))
                .stream()
                .collect(groupingBy(row -> (int) row.number(columns.size())))
                .forEach((position, sums) -> {
                    if (sums.size() == 2) {
                        byCandidates
                                .computeIfAbsent(candidates(columns, sums), any -> new HashSet<>())
                                .add(position);
                    }
                });
        Map<Integer, List<String>> same = new HashMap<>();
        byCandidates.forEach((candidates, positions) -> {
            if (candidates.isEmpty() || tries++ < MOST_TRIES) {
                String among =
                        positions.stream().map(String::valueOf).collect(joining(", ", BatchRows.OWN + " IN (", ")"));
                Set<Integer> differing = candidates.isEmpty()
                        ? Set.of()
                        : new ValueComparison(session, before.where(among), after.where(among))
                                .differingSlices(candidates);
                positions.stream()
                        .filter(position -> !differing.contains(position))
                        .forEach(position -> same.put(position, candidates));
            }
        });
        return same;
    }

    /** Returns the positions of a batch's slices that differ in any of the columns. */
    public Set<Integer> differingSlices(List<String> columns) {
        return BatchRows.positions(
                session, differences("DISTINCT " + BatchRows.OWN, List.of(BatchRows.POSITION.name()), columns));
    }

    private void extend(List<String> same, List<String> candidates) {
        if (candidates.isEmpty() || tries++ >= MOST_TRIES) {
            return;
        }
        if (areSame(Stream.concat(same.stream(), candidates.stream()).toList())) {
            same.addAll(candidates);
        } else if (candidates.size() > 1) {
            // Most often it is only the rows' numbers that have moved, so those are split off first.
            int last = candidates.size() - 1;
            int middle = candidates.get(last).equals(SystemColumns.ROW.name()) ? last : candidates.size() / 2;
            extend(same, candidates.subList(0, middle));
            extend(same, candidates.subList(middle, candidates.size()));
        }
    }

    public boolean areSame(List<String> columns) {
        return session.query(differences("1", List.of(), columns) + " LIMIT 1").isEmpty();
    }

    /** The keys of the rows that differ in any of the columns. A key may come more than once. */
    public Relation differingKeys(List<String> key, List<String> columns) {
        Schema keys = after.schema().filter(name -> key.stream().anyMatch(name::equalsIgnoreCase));
        return new Relation(differences(Sql.names(keys.names()), keys.names(), columns), keys);
    }

    private String differences(String output, List<String> carried, List<String> columns) {
        List<String> forms =
                columns.stream().flatMap(column -> forms(column).stream()).toList();
        List<String> names = IntStream.range(0, forms.size())
                .mapToObj(i -> Sql.name("v$" + i))
                .toList();
        String values = Stream.concat(
                        carried.stream().map(Sql::name),
                        IntStream.range(0, forms.size()).mapToObj(i -> forms.get(i) + " AS " + names.get(i)))
                .collect(joining(", "));
        return "SELECT %s FROM (SELECT %s, 1 AS \"v$side\" FROM %s UNION ALL SELECT %2$s, -1 FROM %s) GROUP BY %s HAVING sum(\"v$side\") <> 0"
                .formatted(
                        output,
                        values,
                        before.from(),
                        after.from(),
                        Stream.concat(carried.stream().map(Sql::name), names.stream())
                                .collect(joining(", ")));
    }

    /**
     * Expressions that are all equal only for the same value. SQL takes -0.0 for 0.0, and Spark cannot compare maps. A nested value's text may
     * confuse a comma with a separator, and its JSON may round, so both are taken.
     */
    private List<String> forms(String column) {
        String name = Sql.name(column);
        ColumnType type = after.schema().type(column).orElseThrow();
        if (type.isNested()) {
            return List.of(Sql.cast(name, Scalar.STRING), Sql.cast("to_json(" + name + ")", Scalar.STRING));
        }
        return type == Scalar.DOUBLE || type == Scalar.FLOAT
                ? List.of(name, "CASE WHEN %s = 0 THEN %s END".formatted(name, Sql.cast(name, Scalar.STRING)))
                : List.of(name);
    }
}
