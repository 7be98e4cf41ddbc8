package dev.varve.pipeline.build;

import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.schema.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Takes a model's slices from a cache in the place of building them. Only one thread may use it. */
final class CachedBuilds {
    private final RunContext run;
    private final ResolvedModel resolved;
    private final InputViews views;
    private final BuildCache cache;
    private Optional<Schema> columns = Optional.empty();

    CachedBuilds(RunContext run, ResolvedModel resolved, InputViews views, BuildCache cache) {
        this.run = run;
        this.resolved = resolved;
        this.views = views;
        this.cache = cache;
    }

    Optional<SliceResult> of(ModelPlan.Build build) {
        return cache.find(build).map(receipt -> cache.take(receipt, columns(build), build.reason()));
    }

    /** The cache may still have columns that only older queries gave, so today's is bound once to tell its own. Those of a pivot, or of Python, depend on the rows. */
    private Schema columns(ModelPlan.Build build) {
        if (columns.isEmpty()) {
            columns = Optional.of(
                    resolved.model().query().python().isPresent()
                                    || resolved.queries()
                                            .anyMatch(query -> DuckDbEngine.pivotsOnRows(
                                                    query.query().sql()))
                            ? cache.table()
                                    .schema()
                                    .data()
                                    .filter(name -> !Scd2Sql.isValidity(name))
                                    .plus(resolved.systemColumns())
                            : run.work(
                                    resolved.model(),
                                    context -> resolved.output(
                                                    new SliceQuery(resolved, views, context, stamp -> Optional.empty())
                                                            .bindInFull(build),
                                                    build.slice(),
                                                    List.of(),
                                                    Instant.EPOCH)
                                            .schema()));
        }
        return columns.get();
    }
}
