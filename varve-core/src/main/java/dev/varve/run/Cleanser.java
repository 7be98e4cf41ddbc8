package dev.varve.run;

import dev.varve.engine.Session;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Vacuum;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.plan.Scope;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.InputStamp;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Takes what has been erased out of tables, and then their past.
 *
 * @param affected the source, and every table that was built from it
 */
record Cleanser(Workspace workspace, Source source, Erasures erasures, Set<TableName> affected, Workbench bench) {
    /** Each table loses its past before its readers are built, so that their new receipts name a version that stays. */
    void cleanse(TableName name, Runner runner) {
        if (name.equals(source.name())) {
            rewriteSource(runner.run());
        } else {
            rebuild(name, runner);
        }

        Stream.of(name.rejects(), name)
                .filter(table -> workspace.lake().snapshot(table).exists())
                .forEach(table -> Vacuum.purge(bench, table));
    }

    private void rewriteSource(Run run) {
        TableSnapshot table = workspace.lake().snapshot(source.name());
        TableSnapshot quarantine = workspace.lake().snapshot(source.name().rejects());
        Map<Slice, Set<String>> hit = new TreeMap<>();
        Stream.of(quarantine, table)
                .filter(TableSnapshot::exists)
                .forEach(each -> bench.session()
                        .query("SELECT DISTINCT %s, _file FROM %s"
                                .formatted(
                                        Sql.name(Session.FILE_NUMBER.name()),
                                        bench.session()
                                                .scanNumbered(workspace.lake().scan(each, each.files()))
                                                .where(
                                                        each.equals(table)
                                                                ? erasures.matches(table.schema())
                                                                : erasures.mentioned())
                                                .from()))
                        .forEach(row -> hit.computeIfAbsent(
                                        each.sliceOf(each.files().get((int) row.number(0))), slice -> new HashSet<>())
                                .add(row.text(1))));
        List<Written> rows = new ArrayList<>();
        List<Written> rejects = new ArrayList<>();
        hit.forEach((slice, paths) -> {
            Receipt.Delivered old = (Receipt.Delivered)
                    table.state().require(Optional.of(slice)).origin();
            List<LoadedFile> renewed = old.files().stream()
                    .map(file -> paths.contains(file.path())
                            ? new LoadedFile(
                                    file.file(), Digest.fresh(), file.rows(), file.rejected(), file.eventHours())
                            : file)
                    .toList();
            Written written = Written.of(
                    slice,
                    new Receipt.Delivered(old.settings(), renewed),
                    Portion.of(
                            slice,
                            List.of(bench.write(erasures.without(bench.scan(table, table.files(slice)))
                                    .as(table.definition().fileSchema())))),
                    List.of());
            rows.add(written);
            rejects.add(written.rejects(
                    quarantine.exists()
                            ? List.of(bench.write(bench.scan(quarantine, quarantine.files(slice))
                                    .where("NOT " + Sql.group(erasures.mentioned()))
                                    .as(SystemColumns.REJECTS)))
                            : List.of(),
                    List.of()));
        });
        new Revision("ERASE", table.definition().fileSchema(), rows, rejects, List.of())
                .commit(run, source, Optional.empty());
    }

    /** Then holds each slice's receipt against its inputs as they are now: any that still rests on older rows may hold the value. */
    private void rebuild(TableName name, Runner runner) {
        Optional<Model> model = workspace
                .project()
                .definition(name)
                .filter(Model.class::isInstance)
                .map(Model.class::cast)
                .filter(defined -> !defined.isView());
        model.ifPresent(defined -> runner.update(
                defined,
                Scope.erasing(
                        workspace.today(),
                        affected,
                        defined.watermark().isPresent() ? Scope.Effort.FORCE : Scope.Effort.THAW)));
        for (Slice slice : restingOnOlderRows(name, runner.planning(), affected)) {
            runner.run()
                    .journal()
                    .add(
                            Journal.Outcome.FAILED,
                            name,
                            slice,
                            "It could not be rebuilt, and may still hold the value: "
                                    + (model.isEmpty()
                                            ? "it is an orphan. Drop it."
                                            : "its query fails, or its input has failed or was dropped by keep. Mend that and erase again, or drop the slice with keep, or with start and --allow-loss."));
        }
    }

    /** The slices of a table that were made from rows of these tables which those no longer have. */
    static List<Slice> restingOnOlderRows(TableName name, Planning planning, Set<TableName> tables) {
        Workspace workspace = planning.workspace();
        Optional<Blueprint> blueprint =
                planning.blueprint(name).filter(model -> !model.model().isView());
        Optional<Inputs> inputs = blueprint.map(planning::inputs);
        Predicate<InputStamp> mayHaveBroughtIt =
                stamp -> tables.contains(stamp.table().owner())
                        || (workspace.project().writerOf(stamp.table()).isEmpty()
                                && !workspace.lake().snapshot(stamp.table()).exists());
        return workspace.lake().snapshot(name).state().receipts().values().stream()
                .filter(receipt -> receipt.inputs().stream()
                        .filter(mayHaveBroughtIt)
                        .anyMatch(stamp -> inputs.isEmpty()
                                || !blueprint
                                        .orElseThrow()
                                        .model()
                                        .reads()
                                        .inputs()
                                        .contains(stamp.table())
                                || !inputs.get().stillHolds(stamp, receipt.slice())))
                .map(Receipt::slice)
                .toList();
    }
}
