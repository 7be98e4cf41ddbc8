package dev.varve.server.page;

import dev.varve.Diff;
import dev.varve.SliceInfo;
import dev.varve.SliceVersion;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A slice's page, today's or as an earlier version had it, with its rows, its versions, its diff and its Rebuild button. */
public record SlicePages(Site site, StatusCache statuses, RunQueue runs, Queries queries) {
    private static final int MOST_ROWS = 100;

    public void addTo(RoutesConfig routes) {
        routes.get("/tables/{table}/slices/{slice}", site.signedIn(this::slice));
        routes.get("/tables/{table}/slices/{slice}/diff", site.signedIn(this::diff));
        routes.get("/tables/{table}/slices/{slice}/rows", site.signedIn(this::rows));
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
        List<SliceVersion> versions = view.receipt().isEmpty()
                ? List.of()
                : site.project()
                        .varve()
                        .versions(view.table().name(), view.slice().label());
        site.show(context, "slice", Map.of("view", view, "past", past, "receipt", receipt, "versions", versions));
    }

    private void rows(Context context) {
        SliceView view = view(context);
        List<String> moments = Site.number(context, "version").stream()
                .map(version -> view.table().name() + "=" + version)
                .toList();
        ResultGrid rows = queries.run(
                view.query(),
                Optional.empty(),
                moments,
                all -> ResultGrid.of(all, MOST_ROWS, site.info().zone()));
        site.show(context, "sliceRows", Map.of("view", view, "rows", rows, "moments", moments));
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
                        ResultGrid.of(diff.rows(), MOST_ROWS, site.info().zone()));
            }
        }));
    }
}
