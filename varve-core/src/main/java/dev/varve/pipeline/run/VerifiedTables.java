package dev.varve.pipeline.run;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.CloseIntent;
import dev.varve.lake.workspace.Services;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.index.Proof;
import dev.varve.pipeline.index.TableIndex;
import dev.varve.pipeline.plan.LaterDates;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Definitions;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One command's use of the {@link TableIndex}: the tables that it need not open, and the proofs that it adds. Safe for use by several threads. */
final class VerifiedTables {
    private final TableIndex stored;
    private final Map<TableName, Proof> holding;
    private final Map<TableName, Proof> found = new ConcurrentHashMap<>();
    private final boolean takesProofs;

    private VerifiedTables(TableIndex stored, Map<TableName, Proof> holding, boolean takesProofs) {
        this.stored = stored;
        this.holding = holding;
        this.takesProofs = takesProofs;
    }

    /** For a command that plans every table in full. */
    static VerifiedTables none() {
        return new VerifiedTables(TableIndex.EMPTY, Map.of(), false);
    }

    /**
     * Asks the index before the project is parsed.
     *
     * @param onNews is called as soon as some table is known to need a plan, and perhaps again
     */
    static VerifiedTables of(ProjectFiles files, Services services, RunSpec spec, Runnable onNews) {
        VerifiedTables verified = orNone(spec, () -> {
            Storage lake = services.storage(files.root(), files.lake());
            TableIndex index =
                    files.unreadable().isEmpty() ? TableIndex.read(lake, files::definitions) : TableIndex.EMPTY;
            if (!index.isComplete()) {
                onNews.run();
            }
            return check(
                    index,
                    lake,
                    services.lister(files.root(), index.barred()),
                    spec.today(services.clock(), index.zone()),
                    any -> true);
        });
        if (!verified.holdAll()) {
            onNews.run();
        }
        return verified;
    }

    /** Asks the index for the tables that a request selects. */
    static VerifiedTables of(Project project, Storage lake, Services services, RunSpec spec) {
        Set<TableName> selected = spec.check(project);
        return project.text().equals(Definitions.NONE)
                ? none()
                : orNone(spec, () -> {
                    TableIndex index = TableIndex.read(lake, project::text);
                    return check(
                            index,
                            lake,
                            services.lister(project.root(), index.barred()),
                            spec.today(services.clock(), project.zone()),
                            selected::contains);
                });
    }

    private static VerifiedTables orNone(RunSpec spec, Supplier<VerifiedTables> check) {
        try {
            return spec.isOrdinary() ? check.get() : none();
        } catch (Failure e) {
            // The command itself meets it again, and reports it.
            return none();
        }
    }

    private static VerifiedTables check(
            TableIndex index, Storage lake, FileLister lister, LocalDate today, Predicate<TableName> selected) {
        return new VerifiedTables(
                index,
                index.nodes().isEmpty() || CloseIntent.read(lake).isPresent()
                        ? Map.of()
                        : index.holding(lake, lister, today, selected, Blockers.tablesIn(new Notes(lake, lake, false))),
                true);
    }

    VerifiedTables readOnly() {
        return new VerifiedTables(stored, holding, false);
    }

    boolean holds(TableName table) {
        return holding.containsKey(table);
    }

    private boolean holdAll() {
        return !holding.isEmpty() && holding.size() == stored.nodes().size();
    }

    Set<TableName> unneeded() {
        return stored.unneeded(holding.keySet());
    }

    /** Repeats the warnings of the selected tables that are not planned. */
    void warn(Predicate<TableName> selected, RunLog runLog) {
        holding.forEach((table, proof) -> {
            if (selected.test(table)) {
                proof.warnings().forEach(runLog::warn);
            }
        });
    }

    /** Notes a source whose plan had nothing to do. Files come at any time, so it is planned once more after their fingerprint is taken. */
    void noteIdle(Planner planner, Source source, PlanScope scope) {
        if (!takesProofs) {
            return;
        }
        TableState state = planner.state(source.name());
        ResolvedModel checks = ResolvedModel.of(planner.workspace().project(), source.checksAsModel());
        FilePattern files = source.landing().files();
        if (source.feed().isPresent()
                || !state.exists()
                || (source.landing().ready().isPresent() && files.grain().isEmpty())
                || !FileLister.coversAll(source, state)
                || LaterDates.matterTo(checks, state, scope)) {
            return;
        }
        FileLister lister = planner.workspace().lister();
        List<String> patterns = source.patterns().map(FilePattern::toString).toList();
        String landing = Proof.fingerprint(patterns, lister);
        SourcePlan plan = planner.plan(source, scope);
        // A file that waits for its date shows only as a warning.
        if (plan.changesNothing(state)
                && (plan.findings().isEmpty()
                        || lister.matches(files).stream()
                                .flatMap(path -> files.date(path).stream())
                                .noneMatch(date -> LaterDates.isAhead(date, checks, scope)))) {
            note(
                    planner,
                    source,
                    patterns,
                    landing,
                    scope.today(),
                    plan.findings().warnings());
        }
    }

    /** Notes a model whose plan had nothing to do. */
    void noteIdle(Planner planner, ResolvedModel model, Inputs inputs, PlanScope scope, List<String> warnings) {
        if (takesProofs && !LaterDates.matterTo(model, planner.state(model.name()), inputs, scope)) {
            note(planner, model.model(), List.of(), "", scope.today(), warnings);
        }
    }

    /** What {@code keep} has yet to drop depends on the table's readers, of which a proof knows nothing. */
    private void note(
            Planner planner,
            TableDefinition table,
            List<String> patterns,
            String landing,
            LocalDate today,
            List<String> warnings) {
        Project project = planner.workspace().project();
        Catalog catalog = planner.workspace().catalog();
        TableState state = catalog.state(table.name());
        if (table.rules().keep().stream()
                .anyMatch(keep ->
                        !keep.beyond(state.slices(), state, project.zone()).isEmpty())) {
            return;
        }
        List<Proof.Log> logs = new ArrayList<>();
        for (TableName name : Stream.of(
                        Stream.of(table.name()),
                        Stream.of(table.name().rejects())
                                .filter(rejects -> table.quarantines()
                                        || catalog.snapshot(rejects).exists()),
                        table.references().keySet().stream()
                                .filter(input -> project.writerOf(input).isEmpty()))
                .flatMap(names -> names)
                .toList()) {
            long version = catalog.snapshot(name).version();
            Optional<String> mark = catalog.folder(name).markFrom(version);
            if (mark.isEmpty()) {
                return;
            }
            logs.add(new Proof.Log(name, version, mark.get()));
        }
        found.put(table.name(), new Proof("", logs, patterns, landing, "", today, warnings));
    }

    /** Takes back the note of a table that the run has changed after all. */
    void forget(TableName table) {
        found.remove(table);
    }

    /**
     * Stores the proofs that hold after a run. A table gets one only if all its parents have one, so nothing below a failure has.
     *
     * @param validated the tables that the run has checked against the lake, which is all that a view needs
     */
    void save(Planner planner, Set<TableName> validated, LocalDate today) {
        if (!takesProofs
                || holdAll()
                || !planner.workspace().project().unread().mistakes().isEmpty()) {
            return;
        }
        Project project = planner.workspace().project();
        TableIndex index = stored.nodes().isEmpty() ? TableIndex.of(project) : stored;
        Map<TableName, Proof> proofs = new HashMap<>(holding);
        try {
            for (TableName table : index.nodes().keySet()) {
                index.parentsOf(table, proofs).filter(any -> !holds(table)).ifPresent(parents -> {
                    if (project.isView(table) && validated.contains(table)) {
                        note(planner, project.definition(table).orElseThrow(), List.of(), "", today, List.of());
                    }
                    Optional.ofNullable(found.get(table))
                            .filter(any -> planner.blockers().to(table).isEmpty())
                            .ifPresent(proof -> proofs.put(table, proof.restingOn(parents)));
                });
            }
            TableIndex next = index.with(proofs);
            if (!next.equals(stored) && !(proofs.isEmpty() && stored.nodes().isEmpty())) {
                next.write(planner.workspace().storage(), project.text());
            }
        } catch (Failure e) {
            // The run is done, and the next is only slower without its index.
        }
    }
}
