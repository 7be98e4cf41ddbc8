package dev.varve.server.page;

import dev.varve.server.StatusCache;
import dev.varve.server.job.Scheduler;
import dev.varve.server.run.RunFilter;
import dev.varve.server.run.RunQueue;
import dev.varve.server.view.Overview;
import dev.varve.server.view.TableFilter;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.Map;

/** The first page: what needs attention, the jobs, and a search of the tables. */
public record OverviewPage(Site site, StatusCache statuses, RunQueue runs, Scheduler scheduler) {
    private static final int LATEST_RUNS = 5;
    private static final int FIRST_TABLES = 30;

    public void addTo(RoutesConfig routes) {
        routes.get("/", context -> {
            String token = context.queryParam("token");
            if (token != null) {
                site.signIn(context, token.strip(), "/");
            } else {
                site.signedIn(this::show).handle(context);
            }
        });
    }

    private void show(Context context) {
        TableFilter filter = new TableFilter(
                Site.field(context, "q").orElse(""),
                Site.field(context, "state").orElse(""),
                Site.field(context, "schema").orElse(""),
                Site.field(context, "tag").orElse(""),
                Site.field(context, "owner").orElse(""));
        site.show(
                context,
                "overview",
                Map.of(
                        "overview",
                        Overview.of(statuses.all(), filter, site.info()),
                        "most",
                        filter.isEmpty() && Site.field(context, "all").isEmpty() ? FIRST_TABLES : Integer.MAX_VALUE,
                        "jobs",
                        scheduler.jobs(),
                        "writers",
                        site.project().varve().writers(),
                        "runs",
                        runs.latest(RunFilter.ALL, LATEST_RUNS),
                        "shares",
                        site.project().current().shares()));
    }
}
