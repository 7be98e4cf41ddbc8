package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.lake.catalog.GroupDigests;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RejectsProtocol;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.plan.MissingDeliveries;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.ModelPlanner;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourceChecks;
import dev.varve.pipeline.plan.SourceEvidence;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.plan.SourcePlanner;
import dev.varve.pipeline.plan.Upstream;
import dev.varve.project.RestatedPast;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gathers what the pure planners need: listings, receipts, what blocks a table, and the digests of {@code by:} reads.
 *
 * @param states gives each table as it is, or as a dry run expects it to be
 */
public record Planner(Workspace workspace, Function<TableName, TableState> states, Blockers blockers, Notes notes)
        implements Upstream {
    static Planner of(Workspace workspace, Function<TableName, TableState> states, Notes notes) {
        return new Planner(workspace, states, Blockers.of(workspace.project(), workspace.catalog(), notes), notes);
    }

    /** Plans against the tables as they are stored, for a command that only reads. */
    public static Planner of(Workspace workspace) {
        return of(workspace, workspace.catalog()::state, workspace.notes());
    }

    public SourcePlan plan(Source declared, PlanScope scope) {
        // A column's type changes for all slices at once, so only a force without a range may leave the stored one
        // behind.
        Source source = scope.forces() && scope.coversAll()
                ? declared
                : workspace.catalog().asStored(declared, workspace.catalog().snapshot(declared.name()));
        refuseToRestateThePast(source);
        TableState state = states.apply(source.name());
        SourceEvidence evidence = new LakeEvidence(workspace, source);
        ResolvedModel resolved = ResolvedModel.of(workspace.project(), source.checksAsModel());
        SourceChecks checks = new SourceChecks(resolved, inputs(resolved));
        if (source.feed().isPresent()) {
            return new SourcePlanner(source, state, checks, evidence, scope, workspace.zone()).planFeed();
        }
        Set<LandedFile> loaded = state.loadedFiles().map(LoadedFile::file).collect(toSet());
        Listing listing = list(source, state, scope.today());
        SourcePlan plan = new SourcePlanner(
                        source,
                        state,
                        checks,
                        evidence,
                        scope.repairing(halfCommitted(source.name())),
                        workspace.zone())
                .plan(listing);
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
        notes.write(noteOfFiles(source), others);
        return plan;
    }

    private static String noteOfFiles(Source source) {
        return "cache/" + source.name() + ".files";
    }

    private Listing list(Source source, TableState state, LocalDate today) {
        List<LandedFile> noted = Json.list(
                notes.read(noteOfFiles(source)),
                file -> new LandedFile(
                        file.path(0).asText(),
                        file.path(1).asLong(),
                        file.path(2).asText(),
                        file.path(3).asText()));
        return workspace
                .lister(source)
                .list(
                        source,
                        state,
                        Stream.concat(state.loadedFiles().map(LoadedFile::file), noted.stream())
                                .toList(),
                        today,
                        workspace.project()::hasSourceOf);
    }

    /** Looks at a source's receipts, and at its landing folder. */
    public MissingDeliveries deliveries(Source source) {
        TableState state = states.apply(source.name());
        return MissingDeliveries.of(
                source,
                state,
                source.landing().files().grain().isEmpty() ? Listing.NOTHING : list(source, state, workspace.today()),
                workspace.zone());
    }

    public ModelPlan plan(ResolvedModel resolved, PlanScope scope) {
        return plan(resolved, inputs(resolved), scope);
    }

    public ModelPlan plan(ResolvedModel resolved, Inputs inputs, PlanScope scope) {
        refuseToRestateThePast(resolved.model());
        return ModelPlanner.plan(
                resolved, states.apply(resolved.name()), inputs, scope.repairing(halfCommitted(resolved.name())), this);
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
                        .flatMap(column -> byColumnDigests().warnOfUntimedRows(resolved, input, column))
                        .stream())
                .toList();
    }

    private ByColumnDigests byColumnDigests() {
        return new ByColumnDigests(
                new GroupDigests(
                        workspace.catalog(),
                        dialect -> workspace.services().engine(dialect, workspace.project()),
                        workspace.zone()),
                notes);
    }

    private Set<Slice> halfCommitted(TableName table) {
        return RejectsProtocol.halfCommitted(states.apply(table), states.apply(table.rejects()));
    }

    /** Returns a table's state. One whose log cannot be read has failed, and counts as absent, which blocks its readers. */
    @Override
    public TableState state(TableName table) {
        return blockers.to(table).ofTable().isPresent()
                        && workspace.catalog().tryToRead(table).isPresent()
                ? TableState.absent(table)
                : states.apply(table);
    }

    @Override
    public Optional<ResolvedModel> resolved(TableName table) {
        return workspace.project().model(table.owner()).map(model -> ResolvedModel.of(workspace.project(), model));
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
                            timeline.state().exists() ? byColumnDigests().of(resolved, input) : Map.of()));
        }
        return new Inputs(timelines, groups);
    }

    /** Returns what blocks an input. A history is read as a whole, so a failure in any of its slices blocks all of it. */
    private BlockedSlices blockersOf(Input input) {
        BlockedSlices all = blockers.to(input.table());
        return input.isSliced() || all.ofTable().isPresent()
                ? all
                : all.blockers()
                        .filter(Blocker::isFailure)
                        .findFirst()
                        .map(BlockedSlices::all)
                        .orElse(BlockedSlices.NONE);
    }
}
