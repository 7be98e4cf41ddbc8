package dev.varve.command.why;

import static java.util.Objects.requireNonNull;

import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.build.SliceQuery;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.project.model.PreviousSlice;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One slice of a model. Its causes are the edits between its two recipes, and all that has happened to what it reads. */
final class ModelChange implements SliceChange, Computation {
    private final TableChange table;
    private final Slice slice;
    private final Optional<Receipt> then;
    private final Optional<Receipt> now;
    private final RecipeChange recipes;
    private final Map<TableName, ReadChange> reads = new LinkedHashMap<>();
    private final BitSet causes = new BitSet();

    /** A slice that has come is there once all of these have happened, and one that has gone until any has. */
    private final BitSet ofExistence = new BitSet();

    private int depth;

    private ModelChange(TableChange table, Slice slice) {
        this.table = table;
        this.slice = slice;
        this.then = table.before().state().stored(slice);
        this.now = table.after().state().stored(slice);
        this.recipes = table.recipes(recipe(table.before(), then), recipe(table.after(), now));
    }

    /** @throws MissingVersion if what either side has read is gone */
    static SliceChange of(TableChange table, Slice slice) {
        ModelChange change = new ModelChange(table, slice);
        if (change.isHeld()) {
            return new SliceChange.Same(table, slice);
        }
        change.findCauses();
        return change;
    }

    private Optional<Recipe> recipe(TableVersion version, Optional<Receipt> receipt) {
        Project project = table.differences().project();
        return receipt.map(own -> RecipeChange.of(version, own, project))
                .or(() -> RecipeChange.newest(version, project));
    }

    private static Stream<InputStamp> stamps(Receipt receipt) {
        return Stream.concat(receipt.inputs().stream(), receipt.previous().stream());
    }

    private Input input(ResolvedModel model, InputStamp stamp) {
        return stamp.table().equals(table.name())
                ? model.previous().orElseThrow().input()
                : model.input(stamp.table());
    }

    /**
     * Returns whether one build stands on both sides although its inputs have moved on, as a frozen one does. A build that has merely been spared is followed
     * further, since two causes may cancel out in it and not in other slices.
     */
    private boolean isHeld() {
        if (!then.map(Receipt::buildId).equals(now.map(Receipt::buildId))) {
            return false;
        }
        ResolvedModel model = recipes.at(new BitSet());
        return !stamps(then.orElseThrow()).allMatch(stamp -> table.before().isCurrent(input(model, stamp), stamp))
                || !stamps(now.orElseThrow()).allMatch(stamp -> table.after().isCurrent(input(model, stamp), stamp));
    }

    private Map<TableName, ReadChange.Read> readsOf(TableVersion version, Optional<Receipt> receipt, BitSet edits) {
        Map<TableName, ReadChange.Read> found = new LinkedHashMap<>();
        receipt.ifPresent(own -> stamps(own).forEach(stamp -> {
            Input input = input(recipes.at(edits), stamp);
            found.put(stamp.table(), new ReadChange.Read(input, stamp, version.read(own, input, stamp)));
        }));
        return found;
    }

    private void findCauses() {
        Map<TableName, ReadChange.Read> early = readsOf(table.before(), then, new BitSet());
        Map<TableName, ReadChange.Read> late = readsOf(table.after(), now, recipes.causes());
        if (early.containsKey(table.name()) || late.containsKey(table.name())) {
            table.findAllBefore(slice);
        }
        Stream.concat(early.keySet().stream(), late.keySet().stream())
                .distinct()
                .forEach(input -> reads.put(
                        input,
                        new ReadChange(
                                table,
                                slice,
                                Optional.ofNullable(early.get(input)),
                                Optional.ofNullable(late.get(input)))));
        causes.or(recipes.causes());
        reads.values().forEach(read -> causes.or(read.causes()));
        if (!table.isInBoth(slice)) {
            findCausesOfExistence();
        }
        if (!causes.isEmpty()) {
            reads.values().forEach(ReadChange::requireFiles);
        }
        depth = 1 + reads.values().stream().mapToInt(ReadChange::depth).max().orElse(0);
    }

    private void findCausesOfExistence() {
        ResolvedModel model = withTodaysSchedule(recipes.at(now.isPresent() ? recipes.causes() : new BitSet()));
        boolean followsRows = slice.isWhole()
                || model.inputs().stream()
                        .anyMatch(
                                input -> model.model().reads().by(input.table()).isPresent());
        Optional<Cause> ofRange = followsRows
                ? Optional.empty()
                : table.range(
                                model,
                                model.inputs().stream()
                                        .map(input -> requireNonNull(reads.get(input.table()))
                                                .table())
                                        .toList())
                        .ofChangeTo(now.isPresent(), slice);
        ofExistence.or(Differences.setOf(
                Stream.concat(recipes.ofShape().stream(), ofRange.stream()).toList()));
        ScheduleChange.of(table)
                .flatMap(edit -> edit.of(slice, !ofExistence.isEmpty()))
                .ifPresent(edit -> ofExistence.set(edit.number()));
        if (ofExistence.isEmpty()) {
            // Where rows decide the range, a slice comes with its first cause, and goes with its last. Any other has
            // waited for some data, or else nothing upstream says why.
            boolean byRows = followsRows || model.model().options().timeColumn().isPresent();
            List<Cause> ordered = table.differences().inCommitOrder(causes).stream()
                    .filter(cause -> byRows || (now.isPresent() && cause.kind() != Cause.Kind.EDITED))
                    .toList();
            ofExistence.set((ordered.isEmpty()
                            ? table.ofExistence(slice)
                            : ordered.get(now.isPresent() ? 0 : ordered.size() - 1))
                    .number());
        }
        causes.or(ofExistence);
    }

    /** A recipe leaves out what only decides which slices there are, such as {@code sparse}. The project has that, as long as the model is the same. */
    private ResolvedModel withTodaysSchedule(ResolvedModel recorded) {
        Project project = table.differences().project();
        return project.model(table.name())
                .filter(model ->
                        model.schedule().sparse() || !model.reads().optional().isEmpty())
                .map(model -> ResolvedModel.of(project, model))
                .filter(today ->
                        today.recipe().differences(recorded.recipe()).stream().noneMatch(RecipeCodec::shapesRange))
                .orElse(recorded);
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
    public BitSet causesOfRange() {
        return ofExistence;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public Optional<Receipt> receipt(BitSet applied) {
        if (then.isPresent()) {
            return then.filter(any -> !applied.intersects(ofExistence));
        }
        return now.filter(any -> Differences.common(applied, ofExistence).equals(ofExistence));
    }

    @Override
    public List<Part> rows(BitSet applied) {
        return List.of(new Part.Computed(this, slice, false));
    }

    ResolvedModel model(BitSet applied) {
        return recipes.at(applied);
    }

    private Map<TableName, ReadChange.Mix> mixes(BitSet applied) {
        ResolvedModel model = model(applied);
        Map<TableName, ReadChange.Mix> mixes = new LinkedHashMap<>();
        Stream.concat(model.inputs().stream(), model.previous().map(PreviousSlice::input).stream())
                .map(Input::table)
                .filter(reads::containsKey)
                .forEach(input -> mixes.put(
                        input, requireNonNull(reads.get(input)).at(applied, recipes.readsLater(input, applied))));
        return mixes;
    }

    @Override
    public List<Part> reads(BitSet applied) {
        return mixes(applied).values().stream()
                .flatMap(mix -> mix.parts().stream())
                .toList();
    }

    @Override
    public SqlDialect dialect(BitSet applied) {
        return model(applied).recipe().dialect();
    }

    @Override
    public ZoneId zone(BitSet applied) {
        return model(applied).zone();
    }

    @Override
    public QualityChecks.CheckedRows compute(BitSet applied, MixedRows rows) {
        ResolvedModel model = model(applied);
        InputViews views = new InputViews(
                table.differences().project(), table.after().moment().catalog(), model);
        Map<TableName, ReadChange.Mix> mixes = mixes(applied);
        Optional<ReadChange.Mix> previous = Optional.ofNullable(mixes.remove(table.name()));
        Map<TableName, Relation> inputs = new LinkedHashMap<>();
        mixes.forEach((name, mix) -> {
            Relation stored = rows.of(mix.table(), mix.parts(), mix.hasLaterColumns());
            inputs.put(
                    name,
                    stored.schema().columns().isEmpty()
                            ? Relation.empty(model.input(name).declared())
                            : views.rowsAmong(stored, mix.stamp()));
        });
        Receipt.Computed origin = new Receipt.Computed(
                model.recipe().hash(),
                mixes.values().stream().map(ReadChange.Mix::stamp).toList(),
                false,
                previous.map(ReadChange.Mix::stamp),
                Spills.NONE,
                false);
        return new SliceQuery(
                        model,
                        views,
                        rows.context(),
                        any -> previous.flatMap(mix -> mix.parts().stream().findFirst())
                                .map(part -> rows.scan(List.of(part))))
                .over(slice, origin, inputs);
    }
}
