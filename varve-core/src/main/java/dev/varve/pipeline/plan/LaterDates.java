package dev.varve.pipeline.plan;

import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.time.Instant;

/** Tells whether a later date alone could change a plan. It cannot where all that the table has or calls for has begun by the run's date. */
public final class LaterDates {
    private LaterDates() {}

    /** @param resolved the model, or a source's checks */
    public static boolean matterTo(ResolvedModel resolved, TableState table, PlanScope scope) {
        Instant end = Slice.of(scope.today()).end(resolved.zone());
        return resolved.recipe().parts().containsKey(Recipe.TODAY)
                || table.receipts().values().stream()
                        .anyMatch(receipt -> isAhead(receipt.slice(), resolved, scope)
                                || receipt.spills().unheld().stream().anyMatch(slice -> isAhead(slice, resolved, scope))
                                || receipt.files().stream()
                                        .flatMap(file -> file.eventHours().starts().stream())
                                        .anyMatch(hour -> !hour.isBefore(end)));
    }

    public static boolean matterTo(ResolvedModel resolved, TableState table, Inputs inputs, PlanScope scope) {
        return matterTo(resolved, table, scope)
                || new ModelRange(resolved, inputs, table.receipts(), scope)
                        .natural()
                        .filter(range -> isAhead(range.last(), resolved, scope))
                        .isPresent();
    }

    public static boolean isAhead(Slice slice, ResolvedModel resolved, PlanScope scope) {
        return !slice.start(resolved.zone()).isBefore(Slice.of(scope.today()).end(resolved.zone()));
    }
}
