package dev.varve.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.catalog.Notes;
import dev.varve.catalog.Workspace;
import dev.varve.commit.RejectsProtocol;
import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.model.Input;
import dev.varve.model.InputTimeline;
import dev.varve.model.Inputs;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.ModelPlanner;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourceChecks;
import dev.varve.plan.SourceEvidence;
import dev.varve.plan.SourcePlan;
import dev.varve.plan.SourcePlanner;
import dev.varve.plan.Upstream;
import dev.varve.project.Model;
import dev.varve.project.RestatedPast;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.Listing;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.TableState;
import dev.varve.run.context.Blockers;
import dev.varve.schema.TableName;
import dev.varve.text.Json;
import dev.varve.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gathers what the pure planners need: listings, receipts, what blocks a table, and the digests of {@code by:} reads.
 *
 * @param states gives each table as it is, or as a dry run expects it to be
 */
public record Planner(Workspace workspace, Function<TableName, TableState> states, Blockers blockers, Notes notes)
        implements Upstream {
    public static Planner ofStored(Workspace workspace, Blockers blockers, Notes notes) {
        return new Planner(
                workspace, table -> workspace.catalog().snapshot(table).state(), blockers, notes);
    }

    public SourcePlan plan(Source source, PlanScope scope) {
        refuseToRestateThePast(source);
        TableState state = states.apply(source.name());
        SourceEvidence evidence = new LakeEvidence(workspace, source);
        ResolvedModel resolved = ResolvedModel.of(workspace.project(), source.checksAsModel());
        SourceChecks checks = new SourceChecks(resolved, inputs(resolved));
        if (source.feed().isPresent()) {
            return new SourcePlanner(source, state, checks, evidence, scope, workspace.zone()).planFeed();
        }
        String note = "cache/" + source.name() + ".files";
        Set<LandedFile> loaded = state.receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(LoadedFile::file)
                .collect(toSet());
        List<LandedFile> noted = Json.list(
                notes.read(note),
                file -> new LandedFile(
                        file.path(0).asText(),
                        file.path(1).asLong(),
                        file.path(2).asText(),
                        file.path(3).asText()));
        Listing listing = workspace
                .lister(source)
                .list(
                        source,
                        state,
                        Stream.concat(loaded.stream(), noted.stream()).toList(),
                        scope.today(),
                        workspace.project()::hasSourceOf);
        SourcePlan plan = new SourcePlanner(
                        source, state, checks, evidence, scope.repairing(torn(source.name())), workspace.zone())
                .plan(
                        listing,
                        workspace
                                .catalog()
                                .snapshot(source.name())
                                .settledColumns()
                                .orElse(List.of()));
        // Receipts hold the hashes of most files. The cache holds those of the rest: files that were touched, not
        // picked, or dropped.
        plan.loads().forEach(load -> loaded.addAll(load.read()));
        Set<LandedFile> vouched =
                loaded.stream().map(file -> file.knownAs(file.location())).collect(toSet());
        ArrayNode others = Json.array();
        listing.files().stream()
                .map(Listing.Arrival::file)
                .filter(file -> !vouched.contains(file) && !file.hash().isEmpty())
                .forEach(file -> others.addArray()
                        .add(file.path())
                        .add(file.size())
                        .add(file.etag())
                        .add(file.hash()));
        notes.write(note, others);
        return plan;
    }

    ModelPlan plan(ResolvedModel resolved, PlanScope scope) {
        return plan(resolved, inputs(resolved), scope);
    }

    public ModelPlan plan(ResolvedModel resolved, Inputs inputs, PlanScope scope) {
        refuseToRestateThePast(resolved.model());
        return ModelPlanner.plan(
                resolved, states.apply(resolved.name()), inputs, scope.repairing(torn(resolved.name())), this);
    }

    private void refuseToRestateThePast(TableDefinition table) {
        RestatedPast.in(workspace.project(), table).ifPresent(problem -> {
            throw new Failure(problem);
        });
    }

    List<String> warningsOfUntimedRows(ResolvedModel resolved) {
        return resolved.inputs().stream()
                .flatMap(input -> resolved
                        .model()
                        .reads()
                        .by(input.table())
                        .flatMap(column ->
                                new ByColumnDigests(workspace, notes).warnOfUntimedRows(resolved, input, column))
                        .stream())
                .toList();
    }

    private Set<Slice> torn(TableName table) {
        return RejectsProtocol.torn(states.apply(table), states.apply(table.rejects()));
    }

    /** Returns a table's state. One whose log cannot be read has failed, and counts as absent, which blocks its readers. */
    @Override
    public TableState state(TableName table) {
        return blockers.to(table).containsKey(Slice.WHOLE)
                        && workspace.tryToRead(table).isPresent()
                ? TableState.absent(table)
                : states.apply(table);
    }

    @Override
    public Optional<ResolvedModel> resolved(TableName table) {
        return workspace.project().definitions().get(table.owner()) instanceof Model model
                ? Optional.of(ResolvedModel.of(workspace.project(), model))
                : Optional.empty();
    }

    @Override
    public Inputs inputs(ResolvedModel resolved) {
        List<InputTimeline> timelines = resolved.inputs().stream()
                .map(input -> new InputTimeline(input, state(input.table()), blockersOf(input), workspace.zone()))
                .toList();
        Map<TableName, Map<Slice, String>> groups = new HashMap<>();
        for (InputTimeline timeline : timelines) {
            Input input = timeline.input();
            resolved.model()
                    .reads()
                    .by(input.table())
                    .ifPresent(column -> groups.put(
                            input.table(),
                            timeline.state().exists()
                                    ? new ByColumnDigests(workspace, notes)
                                            .of(resolved, input, column, state(resolved.name()))
                                    : Map.of()));
        }
        return new Inputs(timelines, groups);
    }

    /** Returns what blocks an input. An scd2 is read as a whole, so a failure in any of its slices blocks all of it. */
    private Map<Slice, Blocker> blockersOf(Input input) {
        Map<Slice, Blocker> all = new TreeMap<>(blockers.to(input.table()));
        return input.isSliced() || all.containsKey(Slice.WHOLE)
                ? all
                : all.values().stream()
                        .filter(blocker -> blocker.cause() == Blocker.Cause.FAILED)
                        .limit(1)
                        .collect(toMap(blocker -> Slice.WHOLE, blocker -> blocker));
    }
}
