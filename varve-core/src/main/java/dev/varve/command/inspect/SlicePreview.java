package dev.varve.command.inspect;

import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.build.SliceBefore;
import dev.varve.pipeline.build.SliceQuery;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.LostRows;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.Repairs;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.Expectation;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Computes one slice of a model from today's query and the stored inputs, into a scratch folder. */
public final class SlicePreview {
    private final Workspace workspace;
    private final ResolvedModel resolved;
    private final Planner planner;
    private final InputViews views;
    private final Scratch scratch;
    private final Consumer<String> warnings;
    private final LocalDate today;

    public SlicePreview(Workspace workspace, Model model, LocalDate today, Scratch scratch, Consumer<String> warnings) {
        new ProjectValidation(workspace.project(), workspace.catalog())
                .check(Selectors.withInputs(workspace.project(), Set.of(model.name())));
        this.workspace = workspace;
        this.resolved = ResolvedModel.of(workspace.project(), model);
        this.planner = Planner.of(workspace);
        this.views = new InputViews(workspace.project(), workspace.catalog(), resolved);
        this.scratch = scratch;
        this.warnings = warnings;
        this.today = today;
    }

    /** Returns the model of this name, or says what to do for another table. */
    public static Model model(Project project, TableName name) {
        project.unread().refuse(name);
        if (project.definitions().get(name) instanceof Model model) {
            return model;
        }
        throw new UserError(
                project.writerOf(name).isPresent()
                        ? "%s is not a model. To see its rows, use: varve sql \"from %1$s\"".formatted(name)
                        : "There is no model " + name + "."
                                + Words.suggestOrList(
                                        name,
                                        project.models().stream()
                                                .map(Model::name)
                                                .toList()));
    }

    /** Returns the rows that the slice would hold. Where a check would fail it, they are the query's rows, with a warning. */
    public ParquetOutput rows(Optional<Slice> slice) {
        return compute(slice, (query, build) -> {
            try {
                SliceResult result = query.wholeSlice(build);
                LostRows.of(resolved, result.rows().receipt(), today).ifPresent(problem -> {
                    throw new Failure(problem);
                });
                result.unmet().forEach((expectation, rows) -> {
                    if (rows > 0) {
                        warnings.accept("The expectation %s fails%s, and its else is %s."
                                .formatted(
                                        Words.quote(expectation.name()),
                                        expectation.isOfSlice() ? "" : " for " + Words.count(rows, "row"),
                                        Words.of(expectation.action())));
                    }
                });
                return result.rows().parts().get(0).written();
            } catch (Failure e) {
                ParquetOutput rows = query.unchecked(build);
                warnings.accept(
                        "A run would fail %s. %s".formatted(build.slice().in(resolved.name()), e.getMessage()));
                return rows;
            }
        });
    }

    /** Returns the columns of the query as it gives them, in which a time without a zone has not become an instant yet. */
    public Schema givenColumns(Optional<Slice> slice) {
        ModelPlan.Build build = build(slice);
        return work(context -> {
            if (context.session() instanceof EmbeddedSession embedded) {
                embedded.keepZonelessTimes();
            }
            return new SliceQuery(resolved, views, context, stamp -> Optional.empty()).columns(build);
        });
    }

    /** Returns the query's rows that do not meet the expectation of this name. */
    public ParquetOutput unmet(Optional<Slice> slice, String name) {
        List<Expectation> all = resolved.model().rules().expect();
        Expectation expectation = all.stream()
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new UserError("%s has no expectation %s.%s"
                        .formatted(
                                resolved.name(),
                                Words.quote(name),
                                Words.suggestOrList(
                                        name,
                                        all.stream().map(Expectation::name).toList()))));
        return compute(slice, (query, build) -> {
            ParquetOutput written = query.unchecked(build);
            QualityChecks checks = new QualityChecks(query.context(), query.binder(build.slice()), build.slice());
            return query.context()
                    .write(checks.unmet(expectation, written)
                            .orElseThrow(() -> new UserError(
                                    "The expectation %s is about the slice as a whole, so no single row fails it. Leave out --unmet."
                                            .formatted(Words.quote(name)))));
        });
    }

    private ParquetOutput compute(Optional<Slice> slice, BiFunction<SliceQuery, ModelPlan.Build, ParquetOutput> rows) {
        ModelPlan.Build build = build(slice);
        if (resolved.previous().isEmpty()) {
            return work(context -> rows.apply(new SliceQuery(resolved, views, context), build));
        }
        // The slices before it may be stale or missing, and are then computed too.
        ModelPlan stale = plan(Optional.of(build.slice()), PlanScope.Mode.STALE);
        TableSnapshot table = workspace.catalog().snapshot(resolved.name());
        List<Slice> going = stale.removedFrom(table.state());
        List<SliceResult> last = List.of();
        for (ModelPlan.Build earlier : stale.builds()) {
            if (!earlier.slice().equals(build.slice())) {
                SliceResult result = after(
                        SliceBefore.of(earlier.slice(), workspace.catalog(), table, last, going),
                        earlier,
                        SliceQuery::wholeSlice);
                last.forEach(SliceResult::discard);
                last = List.of(result);
            }
        }
        return after(SliceBefore.of(build.slice(), workspace.catalog(), table, last, going), build, rows);
    }

    private <T> T after(SliceBefore before, ModelPlan.Build build, BiFunction<SliceQuery, ModelPlan.Build, T> task) {
        ModelPlan.Build linked = before.stamp(
                build, resolved.previous().orElseThrow(), workspace.catalog().snapshot(resolved.name()));
        return work(context -> task.apply(new SliceQuery(resolved, views, context, stamp -> before.rows()), linked));
    }

    private <T> T work(Function<QueryContext, T> task) {
        return workspace.engines().work(resolved.model().dialect(), scratch, task);
    }

    private ModelPlan.Build build(Optional<Slice> asked) {
        Grain grain = resolved.model().grain();
        Optional<Slice> slice = asked.map(grain::find);
        if (slice.filter(named -> named.grain() != grain).isPresent()) {
            throw new UserError(
                    grain == Grain.WHOLE
                            ? resolved.name() + " has no slices. Leave out --slice."
                            : "The slices of %s are of the grain %s, such as %s."
                                    .formatted(
                                            resolved.name(),
                                            grain,
                                            grain.at(slice.get().first())));
        }
        ModelPlan plan = plan(slice, PlanScope.Mode.FORCE);
        Optional<ModelPlan.Build> last = plan.builds().stream()
                .reduce((earlier, later) -> later)
                .filter(build -> slice.isEmpty() || build.slice().equals(slice.get()));
        Optional<Map.Entry<Slice, Blocker>> blocked = Optional.ofNullable(
                        plan.blocked().bySlice().lastEntry())
                .or(() -> plan.blocked().ofTable().map(blocker -> Map.entry(Slice.WHOLE, blocker)))
                .filter(entry -> slice.isEmpty()
                        || entry.getKey().isWhole()
                        || entry.getKey().equals(slice.get()));
        if (last.isEmpty()) {
            throw new Failure(blocked.map(
                            entry -> "%s is blocked: %s. show reads the stored inputs, so run those first."
                                    .formatted(
                                            entry.getKey().in(resolved.name()),
                                            entry.getValue().why()))
                    .orElse(
                            "%s cannot be computed: its inputs do not call for it, or keep has dropped it or them. See varve plan %s."
                                    .formatted(slice.orElse(Slice.WHOLE).in(resolved.name()), resolved.name())));
        }
        blocked.filter(entry -> entry.getKey().compareTo(last.get().slice()) > 0)
                .ifPresent(entry -> warnings.accept("This is the slice %s, since %s is blocked: %s."
                        .formatted(
                                last.get().slice(),
                                entry.getKey(),
                                entry.getValue().why())));
        return last.get();
    }

    /** Nothing is committed, so no slice needs guarding. */
    private ModelPlan plan(Optional<Slice> upTo, PlanScope.Mode mode) {
        Optional<Slice> from = upTo.filter(any -> resolved.previous().isEmpty());
        return planner.plan(
                        resolved,
                        planner.inputs(resolved),
                        new PlanScope(
                                today,
                                today,
                                from,
                                upTo,
                                mode,
                                Set.of(PlanScope.Consent.ALLOW_LOSS, PlanScope.Consent.AS_IF_REOPENED),
                                PlanScope.Pins.UNCHANGED,
                                Repairs.none()))
                .accepted();
    }
}
