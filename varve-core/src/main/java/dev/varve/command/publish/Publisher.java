package dev.varve.command.publish;

import static java.util.stream.Collectors.toSet;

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
import dev.varve.shared.time.Slice;
import dev.varve.spi.Warehouse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Copies the changed slices to their targets. */
public final class Publisher {
    private Publisher() {}

    /**
     * Publishes under the lake's lock, so that two publishes cannot overlap. Failures and warnings go into the log.
     *
     * @param names none for all targets
     * @param force whether slices that have not changed are sent too
     */
    public static List<Publication.Step> publish(
            Lakehouse lakehouse,
            List<String> names,
            boolean force,
            Optional<PublishGuard.Run> after,
            RunLog runLog,
            ProgressListener listener) {
        return lakehouse.write(listener::waiting, writer -> {
            List<PublishTarget> targets = select(writer.workspace(), names);
            Set<TableName> tables = targets.stream()
                    .flatMap(target -> tables(target, writer.project()).stream())
                    .collect(toSet());
            Publication publication = new Publication(
                    writer,
                    force,
                    new PublishGuard(writer.workspace(), tables, after),
                    runLog,
                    listener,
                    new ArrayList<>());
            targets.forEach(target -> publish(target, publication));
            return publication.steps();
        });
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
                            : "The targets under publish are " + Words.list(known) + ".");
        }
        List<PublishTarget> selected = all.stream()
                .filter(target -> names.isEmpty() || names.contains(target.name()))
                .toList();
        selected.forEach(target ->
                tables(target, project).forEach(table -> workspace.tables().requireStorable(table, target.place())));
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
        Workspace workspace = publication.writer().workspace();
        Consumer<TableSnapshot> copy;
        if (target instanceof PublishTarget.Dataset dataset) {
            Warehouse warehouse = workspace.services().warehouse(dataset);
            copy = table -> new WarehouseCopy(publication, warehouse, table).publish();
        } else {
            copy = table -> new FileExport(publication, (PublishTarget.Export) target, table).publish();
        }
        for (TableName table : tables(target, workspace.project())) {
            try {
                copy.accept(workspace.tables().stored(table));
            } catch (Failure e) {
                publication.runLog().add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(e));
            }
        }
    }
}
