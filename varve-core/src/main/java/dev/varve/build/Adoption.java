package dev.varve.build;

import dev.varve.bind.InputViews;
import dev.varve.commit.Offer;
import dev.varve.commit.SliceResult;
import dev.varve.engine.duckdb.DuckDbEngine;
import dev.varve.model.ResolvedModel;
import dev.varve.model.Scd2Sql;
import dev.varve.plan.ModelPlan;
import dev.varve.run.context.RunContext;
import dev.varve.schema.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Takes a model's slices from an environment in the place of building them. Only one thread may use it. */
final class Adoption {
    private final RunContext run;
    private final ResolvedModel resolved;
    private final InputViews views;
    private final Offer offer;
    private Optional<Schema> columns = Optional.empty();

    Adoption(RunContext run, ResolvedModel resolved, InputViews views, Offer offer) {
        this.run = run;
        this.resolved = resolved;
        this.views = views;
        this.offer = offer;
    }

    Optional<SliceResult> of(ModelPlan.Build build) {
        return offer.receiptFor(build).map(receipt -> offer.adopt(receipt, columns(build), build.reason()));
    }

    /** The fork may still have columns that only older queries gave, so today's is bound once to tell its own. A pivot's depend on its rows. */
    private Schema columns(ModelPlan.Build build) {
        if (columns.isEmpty()) {
            columns = Optional.of(
                    resolved.queries()
                                    .anyMatch(query -> DuckDbEngine.pivotsOnRows(
                                            query.query().sql()))
                            ? offer.table()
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
