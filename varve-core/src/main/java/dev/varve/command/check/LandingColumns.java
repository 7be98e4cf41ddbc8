package dev.varve.command.check;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.ingest.ColumnSampler;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Looks into a source's landing files for the columns that a run would give it. A file that cannot be read is passed over with a warning. */
record LandingColumns(Workspace workspace, Source source, Consumer<String> warnings) {
    /** Returns the columns of its first and its newest delivery, or of all. They are empty if nothing has landed. */
    Schema of(boolean allDeliveries) {
        NavigableMap<Slice, List<String>> deliveries = new TreeMap<>();
        FilePattern files = source.landing().files();
        for (String path : source.feed().isPresent()
                ? List.<String>of()
                : workspace.lister().matches(files)) {
            if (!FileLister.isNeverRead(path)
                    && !source.landing().excludes(path)
                    && source.landing()
                            .ready()
                            .filter(marker -> marker.matches(path))
                            .isEmpty()) {
                deliveries
                        .computeIfAbsent(
                                files.date(path).orElse(Slice.of(workspace.today())), slice -> new ArrayList<>())
                        .add(path);
            }
        }
        if (!allDeliveries && deliveries.size() > 2) {
            deliveries
                    .subMap(deliveries.firstKey(), false, deliveries.lastKey(), false)
                    .clear();
        }
        return sample(
                List.of(),
                deliveries.entrySet().stream()
                        .map(delivery -> new SourcePlan.Load(
                                delivery.getKey(), workspace.lister().landed(few(delivery.getValue())), List.of(), ""))
                        .toList());
    }

    /** Returns the columns that the table would have after the deliveries that a run has yet to load. They are empty if there are none. */
    Schema afterNextRun(TableSnapshot stored) {
        SourcePlan plan = Planner.of(workspace).plan(source, PlanScope.everything(workspace.today()));
        return sample(
                plan.start() == SourcePlan.Start.KEEP_COLUMNS
                        ? stored.settledColumns().orElse(List.of())
                        : List.of(),
                plan.loads());
    }

    /** A delivery that needs a cluster would not fit this machine, so only its first and its last file are looked into. */
    private <T> List<T> few(List<T> files) {
        return source.loadsOnSpark() && files.size() > 2 ? List.of(files.get(0), files.get(files.size() - 1)) : files;
    }

    private Schema sample(List<SettledColumn> settled, List<SourcePlan.Load> loads) {
        try (EngineSession session = workspace.engines().session()) {
            ColumnSampler sampler = new ColumnSampler(source, settled, session, workspace.zone());
            for (SourcePlan.Load load : loads) {
                try (LocalCopies copies = new LocalCopies()) {
                    if (!load.read().isEmpty()) {
                        sampler.sample(load.slice(), workspace.lister().hold(few(load.read()), copies));
                    }
                } catch (Failure e) {
                    warnings.accept("The columns of %s could not be read: %s"
                            .formatted(load.slice().in(source.name()), e.getMessage()));
                }
            }
            return sampler.columns();
        }
    }
}
