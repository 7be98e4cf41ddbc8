package dev.varve.command.why;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** All rows of an scd2. They are those that it had before, with each changed slice cut out and folded in again. */
final class HistoryChange implements SliceChange, Computation {
    private static final int SLICES_PER_FOLD = 64;

    private final TableChange table;
    private final NavigableMap<Slice, SliceChange> changed = new TreeMap<>();
    private final BitSet causes;
    private final RecipeChange recipes;

    /** @throws MissingVersion if its earlier rows are gone, or what one of its slices has read */
    HistoryChange(TableChange table) {
        this.table = table;
        table.slices().stream()
                .filter(slice -> !slice.isWhole() && !(table.slice(slice) instanceof SliceChange.Same))
                .forEach(slice -> changed.put(slice, table.slice(slice)));
        this.causes = Differences.union(changed.values().stream().map(SliceChange::causes));
        Project project = table.differences().project();
        this.recipes = table.recipes(
                RecipeChange.newest(table.before(), project), RecipeChange.newest(table.after(), project));
        if (Stream.of(table.before(), table.after())
                .anyMatch(side -> side.layout() != SliceLayout.HISTORY
                        && !side.state().slices().isEmpty())) {
            throw new MissingVersion(table.name() + " is an scd2 on only one side, and so has no state in between.");
        }
        if (!causes.isEmpty()) {
            table.before().files(SliceLayout.HISTORY_ROWS);
        }
    }

    private List<Slice> stored() {
        return table.before().state().slices().stream()
                .filter(slice -> !slice.isWhole())
                .toList();
    }

    @Override
    public TableName table() {
        return table.name();
    }

    @Override
    public BitSet causes() {
        return causes;
    }

    @Override
    public int depth() {
        return 1 + changed.values().stream().mapToInt(SliceChange::depth).max().orElse(0);
    }

    @Override
    public Optional<Receipt> receipt(BitSet applied) {
        boolean isThere = !reads(applied).isEmpty() || !changed.keySet().containsAll(stored());
        return Stream.of(table.before(), table.after())
                .flatMap(side -> side.state().stored(SliceLayout.HISTORY_ROWS).stream())
                .findFirst()
                .filter(any -> isThere);
    }

    @Override
    public List<Part> rows(BitSet applied) {
        return List.of(new Part.Computed(this, SliceLayout.HISTORY_ROWS, false));
    }

    @Override
    public List<Part> reads(BitSet applied) {
        return changed.values().stream()
                .filter(slice -> slice.receipt(applied).isPresent())
                .flatMap(slice -> slice.rows(applied).stream())
                .toList();
    }

    @Override
    public SqlDialect dialect(BitSet applied) {
        return SqlDialect.DUCKDB;
    }

    @Override
    public ZoneId zone(BitSet applied) {
        return recipes.at(applied).zone();
    }

    @Override
    public QualityChecks.CheckedRows compute(BitSet applied, MixedRows rows) {
        Model model = recipes.at(applied).model();
        List<Part> built = reads(applied);
        QueryContext context = rows.context();
        Schema columns = (built.isEmpty()
                        ? table.before().state().schema()
                        : rows.scan(built.subList(0, 1)).schema())
                .filter(name -> !Scd2Sql.isValidity(name))
                .data()
                .plus(Scd2Sql.columns(model.grain()))
                .plus(List.of(SystemColumns.INSERTED_AT));
        NavigableSet<Slice> held = new TreeSet<>(stored());
        if (changed.keySet().containsAll(held)) {
            held.clear();
        }
        Relation history = held.isEmpty()
                ? Relation.empty(columns)
                : rows.of(new Part.Stored(table.before(), SliceLayout.HISTORY_ROWS))
                        .as(columns);
        List<Slice> gone = held.stream()
                .filter(slice -> changed.containsKey(slice)
                        && changed.get(slice).receipt(applied).isEmpty())
                .toList();
        ParquetOutput written;
        int at = 0;
        do {
            Map<Slice, Relation> batch = new TreeMap<>();
            built.subList(at, Math.min(built.size(), at + SLICES_PER_FOLD))
                    .forEach(part -> batch.put(part.slice(), rows.of(part).as(columns)));
            at += SLICES_PER_FOLD;
            List<Slice> dropped = at >= built.size() ? gone : List.of();
            written = context.write(new Scd2Sql(model, table.after().state().closed(), held, batch.keySet(), dropped)
                    .fold(
                            history,
                            batch,
                            model.rules().key(),
                            Scd2Sql.earlier(
                                    table.before().state(),
                                    () -> rows.of(new Part.Stored(table.before(), SliceLayout.HISTORY_ROWS))
                                            .as(columns))));
            held.addAll(batch.keySet());
            history = context.scan(written);
        } while (at < built.size());
        return new QualityChecks.CheckedRows(written, List.of(), Map.of());
    }
}
