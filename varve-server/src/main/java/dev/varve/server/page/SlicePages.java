package dev.varve.server.page;

import dev.varve.Diff;
import dev.varve.SliceInfo;
import dev.varve.server.HttpError;
import dev.varve.server.Queries;
import dev.varve.server.StatusCache;
import dev.varve.server.run.RunQueue;
import dev.varve.server.view.ReceiptView;
import dev.varve.server.view.ResultGrid;
import dev.varve.server.view.SliceView;
import dev.varve.shared.time.Slice;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Map;
import java.util.Optional;

/** A slice's page, today's or as an earlier version had it, with its diff and its Rebuild button. */
public record SlicePages(Site site, StatusCache statuses, RunQueue runs, Queries queries) {
    private static final int CHANGED_ROWS = 100;

    public void addTo(RoutesConfig routes) {
        routes.get("/tables/{table}/slices/{slice}", site.signedIn(this::slice));
        routes.get("/tables/{table}/slices/{slice}/diff", site.signedIn(this::diff));
        routes.post("/tables/{table}/slices/{slice}", site.form(this::rebuild));
    }

    private SliceView view(Context context) {
        return SliceView.of(
                site.table(context, statuses),
                Slice.stored(context.pathParam("slice")),
                statuses.tables(),
                site.project().varve());
    }

    private void slice(Context context) {
        SliceView view = view(context);
        Optional<Long> past = Site.number(context, "version")
                .map(Long::valueOf)
                .filter(version -> !view.receipt().map(SliceInfo::version).equals(Optional.of(version)));
        Optional<ReceiptView> receipt = past.isPresent() || view.receipt().isPresent()
                ? Optional.of(
                        ReceiptView.of(site.project().varve(), view.table().name(), view.slice(), past))
                : Optional.empty();
        if (view.state().isEmpty() && past.isEmpty()) {
            context.status(HttpStatus.NOT_FOUND);
        }
        site.show(context, "slice", Map.of("view", view, "past", past, "receipt", receipt));
    }

    /** What the button does depends on how the slice stands now, and not on how it stood when the page was made. */
    private void rebuild(Context context) {
        statuses.latest();
        context.redirect("/runs/" + runs.submitOnce(view(context).rebuild(site.info())), HttpStatus.SEE_OTHER);
    }

    private void diff(Context context) {
        SliceView view = view(context);
        Slice before = view.before().orElseThrow(() -> HttpError.notFound("There is no slice before this one."));
        site.show(context, "diff", queries.inTurn(() -> {
            try (Diff diff = site.project()
                    .varve()
                    .diff(view.table().name(), before.toString(), view.slice().toString())) {
                return Map.of(
                        "view",
                        view,
                        "diff",
                        diff,
                        "rows",
                        ResultGrid.of(diff.rows(), CHANGED_ROWS, site.info().zone()));
            }
        }));
    }
}
