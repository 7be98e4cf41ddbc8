package dev.varve.command.publish;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Notes;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.Project;
import dev.varve.project.PublishTarget;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.spi.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.function.TriFunction;

/** Copies the changed slices to their targets. */
public final class Publisher {
    private Publisher() {}

    /**
     * Publishes beside runs, and after any other publish. A dry run takes no lock. Failures and warnings go into the log.
     *
     * @param names none for all targets
     */
    public static List<Publication.Step> publish(
            Lakehouse lakehouse,
            List<String> names,
            Set<Publication.Option> options,
            Optional<PublishGuard.Run> after,
            RunLog runLog,
            ProgressListener listener) {
        TriFunction<Workspace, Notes, Scratch, List<Publication.Step>> publish = (workspace, notes, scratch) -> {
            List<PublishTarget> targets = select(workspace, names);
            Set<TableName> tables = targets.stream()
                    .flatMap(target -> tables(target, workspace.project()).stream())
                    .collect(toSet());
            Publication publication = new Publication(
                    workspace,
                    notes,
                    scratch,
                    options,
                    new PublishGuard(workspace, tables, after),
                    runLog,
                    listener,
                    new ArrayList<>());
            targets.forEach(target -> publish(target, publication));
            return publication.steps();
        };
        if (!options.contains(Publication.Option.DRY_RUN)) {
            return lakehouse.share(
                    listener,
                    lake -> lake.inTurn(
                            "the right to publish",
                            writer -> publish.apply(writer.workspace(), writer.notes(), writer.scratch())));
        }
        Workspace workspace = lakehouse.read();
        try (Scratch scratch = Scratch.temporary()) {
            return publish.apply(workspace, workspace.notes(), scratch);
        }
    }

    /**
     * @param file empty for a copy in a warehouse
     * @param isReplaced whether a publish writes over it once the slice has changed
     */
    public record Copy(
            String target,
            TableName table,
            Slice slice,
            Optional<String> file,
            boolean isReplaced,
            boolean isCurrent) {}

    /** Returns the copies that the project's targets have of some slices of a table. */
    public static List<Copy> copies(Workspace workspace, TableSnapshot table, Collection<Slice> slices) {
        List<Copy> copies = new ArrayList<>();
        for (PublishTarget target : workspace.project().targets().get()) {
            if (tables(target, workspace.project()).contains(table.name())) {
                Function<Slice, Optional<String>> held = target instanceof PublishTarget.Export export
                        ? FileExport.contents(export, table, workspace)
                        : WarehouseCopy.contents((PublishTarget.Dataset) target, table, workspace);
                Optional<Function<Slice, String>> files = target instanceof PublishTarget.Export export
                        ? Optional.of(FileExport.files(export, table, workspace))
                        : Optional.empty();
                slices.forEach(slice -> held.apply(slice)
                        .ifPresent(content -> copies.add(new Copy(
                                target.name(),
                                table.name(),
                                slice,
                                files.map(file -> file.apply(slice)),
                                table.state().stored(slice).isPresent()
                                        && !(target instanceof PublishTarget.Export export
                                                && export.restate() == PublishTarget.Restate.VERSION),
                                table.state()
                                        .stored(slice)
                                        .filter(receipt -> Publication.contentOf(table, receipt)
                                                .equals(content))
                                        .isPresent()))));
            }
        }
        return copies;
    }

    /** Returns the targets with these names, or all, and refuses those that are wrong. */
    public static List<PublishTarget> select(Workspace workspace, List<String> names) {
        Project project = workspace.project();
        List<PublishTarget> all = project.targets().get();
        List<String> known = all.stream().map(PublishTarget::name).toList();
        if (all.isEmpty() || !known.containsAll(names)) {
            throw new UserError(
                    all.isEmpty()
                            ? "There is nothing under publish in varve.yaml."
                            : "publish takes the names of targets, and not of tables. The targets under publish are "
                                    + Words.list(known) + ".");
        }
        List<PublishTarget> selected = all.stream()
                .filter(target -> names.isEmpty() || names.contains(target.name()))
                .toList();
        selected.forEach(target ->
                tables(target, project).forEach(table -> workspace.tables().requireStorable(table, target.place())));
        selected.forEach(target -> tables(target, project).stream()
                .filter(table -> target.only() == PublishTarget.Only.CLOSED
                        && (project.model(table.owner()).isEmpty() || project.grainOf(table) == Grain.WHOLE))
                .forEach(table -> {
                    throw target.place()
                            .error(
                                    "only: closed takes models that store slices, and %s is none. Give it a target of its own."
                                            .formatted(table));
                }));
        Set<String> taken = new HashSet<>();
        for (PublishTarget target : all) {
            if (target instanceof PublishTarget.Export export) {
                for (TableName table : tables(target, project)) {
                    if (!taken.add(FileExport.sample(export, table, project))) {
                        throw target.place()
                                .error("another target writes " + export.files().of(table) + " too. Rename one.");
                    }
                    if (selected.contains(target)) {
                        FileExport.check(export, table, project);
                    }
                }
            }
        }
        return selected;
    }

    private static List<TableName> tables(PublishTarget target, Project project) {
        return target.tables().stream().map(project::renamed).distinct().toList();
    }

    private static void publish(PublishTarget target, Publication publication) {
        Workspace workspace = publication.workspace();
        Function<TableSnapshot, Predicate<Slice>> sends = table -> target.only() == PublishTarget.Only.CLOSED
                ? workspace.catalog().state(table.name().owner())::isClosed
                : any -> true;
        Consumer<TableSnapshot> copy;
        if (target instanceof PublishTarget.Dataset dataset) {
            Warehouse warehouse = workspace.services().warehouse(dataset);
            copy = table -> new WarehouseCopy(publication, warehouse, table, sends.apply(table)).publish();
        } else {
            copy = table ->
                    new FileExport(publication, (PublishTarget.Export) target, table).publish(sends.apply(table));
        }
        for (TableName table : tables(target, workspace.project())) {
            try {
                TableSnapshot stored = workspace.tables().stored(table);
                copy.accept(stored);
                publication.warnOfUnsettledCopies(stored, sends.apply(stored));
            } catch (Failure e) {
                publication.runLog().add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(e));
            }
        }
    }
}
