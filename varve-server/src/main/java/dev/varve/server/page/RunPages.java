package dev.varve.server.page;

import dev.varve.InvalidRequestException;
import dev.varve.server.job.CronJob;
import dev.varve.server.run.RunBody;
import dev.varve.server.run.RunFilter;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.server.view.TableFilter;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of runs, the form that starts one, and each run's page. */
public record RunPages(Site site, RunQueue runs) {
    private static final int PAGE = 30;

    public void addTo(RoutesConfig routes) {
        routes.get("/runs", site.signedIn(context -> list(context, "")));
        routes.post("/runs", site.form(this::start));
        routes.get(
                "/runs/{id}",
                site.signedIn(
                        context -> site.show(context, "run", Map.of("run", runs.require(context.pathParam("id"))))));
        routes.post("/runs/{id}", site.form(this::cancel));
    }

    private void list(Context context, String error) {
        RunFilter filter = RunFilter.of(context);
        List<RunRecord> found = runs.latest(filter, PAGE + 1);
        site.show(
                context,
                "runs",
                Map.of(
                        "runs",
                        found.stream().limit(PAGE).toList(),
                        "writers",
                        site.project().varve().writers(),
                        "older",
                        found.size() > PAGE,
                        "filter",
                        filter,
                        "jobs",
                        site.project().current().jobs().stream()
                                .map(CronJob::name)
                                .toList(),
                        "typed",
                        Stream.of("select", "from", "to", "force")
                                .collect(Collectors.toMap(
                                        name -> name,
                                        name -> Site.field(context, name).orElse(""))),
                        "error",
                        error));
    }

    private void start(Context context) {
        RunBody body = RunBody.selecting(context.formParams("select").stream()
                        .flatMap(text -> TableFilter.words(text).stream())
                        .toList())
                .with("from", Site.field(context, "from"))
                .with("to", Site.field(context, "to"))
                .forced(Site.field(context, "force").isPresent());
        try {
            context.redirect("/runs/" + runs.submitOnce(body), HttpStatus.SEE_OTHER);
        } catch (InvalidRequestException | UserError e) {
            list(context.status(HttpStatus.BAD_REQUEST), Failure.messageOf(e));
        }
    }

    /** A run that has ended in the meantime is simply shown. */
    private void cancel(Context context) {
        RunRecord run = runs.require(context.pathParam("id"));
        if (!run.isOver()) {
            runs.cancel(run.id());
        }
        context.redirect("/runs/" + run.id(), HttpStatus.SEE_OTHER);
    }
}
