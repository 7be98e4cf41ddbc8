package dev.varve.server.view;

import static java.util.Objects.requireNonNull;

import dev.varve.ColumnInfo;
import dev.varve.DeltaLog;
import dev.varve.QueryResult;
import dev.varve.SliceInfo;
import dev.varve.TableInfo;
import dev.varve.Varve;
import dev.varve.server.Queries;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes the chart of a table's page. What it has read of a version is kept, since an open page asks again and again. Safe for use by several threads. */
public final class Charts {
    private static final int MOST_KEPT = 64;

    private final Queries queries;
    private final Map<String, Restated> restated = new ConcurrentHashMap<>();
    private final Map<List<?>, Map<LocalDateTime, Double>> sums = new ConcurrentHashMap<>();

    private record Restated(String id, long version, Set<String> slices) {}

    public Charts(Queries queries) {
        this.queries = queries;
    }

    /** Returns the columns whose sums can be drawn. */
    public static List<String> numbersOf(Optional<TableInfo> table) {
        List<ColumnInfo> columns = table.map(TableInfo::columns).orElse(List.of());
        return columns.stream().noneMatch(column -> column.name().equals(SystemColumns.SLICE))
                ? List.of()
                : columns.stream()
                        .filter(column -> ResultGrid.isNumeric(column) && !SystemColumns.includes(column.name()))
                        .map(ColumnInfo::name)
                        .toList();
    }

    /** @param column one of {@link #numbersOf}, or empty for the number of rows */
    public Optional<SliceChart> of(
            TableView table, NavigableMap<Slice, SliceInfo> receipts, Optional<String> column, Varve varve) {
        NavigableMap<Slice, Double> figures = new TreeMap<>();
        receipts.tailMap(Slice.WHOLE, false).forEach((slice, receipt) -> figures.put(slice, (double) receipt.rows()));
        if (figures.isEmpty()) {
            return Optional.empty();
        }
        DeltaLog log = varve.log(table.name());
        Restated known = restated(table.name(), log);
        column.map(name -> sums(table.name(), known, name))
                .ifPresent(found -> figures.replaceAll((slice, rows) ->
                        found.getOrDefault(table.calendar().own(slice).first(), 0.0)));
        return SliceChart.of(
                figures,
                slice -> known.slices.contains(slice.toString()),
                table.slices().keySet().stream()
                        .filter(slice -> slice.compareTo(figures.firstKey()) >= 0
                                && EnumSet.of(State.MISSING, State.FAILED, State.BLOCKED)
                                        .contains(table.slices().get(slice)))
                        .toList());
    }

    /** Reads only the log's entries since it was last asked. */
    private Restated restated(String table, DeltaLog log) {
        long version = log.latestVersion();
        String id = log.id();
        Restated before = Optional.ofNullable(restated.get(table))
                .filter(known -> known.id.equals(id) && known.version <= version)
                .orElse(new Restated(id, 0, Set.of()));
        Set<String> slices = new HashSet<>(before.slices);
        if (before.version < version) {
            slices.addAll(log.replacedSlices(before.version));
        }
        Restated now = new Restated(id, version, slices);
        restated.put(table, now);
        return now;
    }

    private Map<LocalDateTime, Double> sums(String table, Restated version, String column) {
        List<?> key = List.of(version.id, version.version, column);
        Map<LocalDateTime, Double> found = sums.get(key);
        if (found == null) {
            found = queries.run(
                    "SELECT _slice, sum(%s)::DOUBLE FROM %s GROUP BY 1"
                            .formatted(Sql.name(column), Sql.name(TableName.parse(table))),
                    Optional.empty(),
                    List.of(),
                    Charts::bySlice);
            if (sums.size() >= MOST_KEPT) {
                sums.clear();
            }
            sums.put(key, found);
        }
        return found;
    }

    private static Map<LocalDateTime, Double> bySlice(QueryResult rows) {
        Map<LocalDateTime, Double> found = new HashMap<>();
        for (List<@Nullable Object> row : rows) {
            if (row.get(1) instanceof Double sum) {
                found.put(
                        row.get(0) instanceof Instant hour
                                ? LocalDateTime.ofInstant(hour, ZoneOffset.UTC)
                                : ((LocalDate) requireNonNull(row.get(0))).atStartOfDay(),
                        sum);
            }
        }
        return found;
    }
}
