package dev.varve.server;

import dev.varve.Periods;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;

/** The routes that close and reopen a period. Each waits for the lake's other writers. */
record PeriodApi(LiveProject project, StatusCache statuses) {
    void addTo(RoutesConfig routes) {
        routes.post("/api/close", context -> {
            JsonBody body = new JsonBody(Api.body(context), List.of("period", "select", "allow_missing"));
            Periods periods = project.varve().periods();
            send(
                    context,
                    (body.flag("allow_missing") ? periods.allowingMissing() : periods)
                            .close(period(body), body.texts("select")));
        });
        routes.post("/api/reopen", context -> {
            JsonBody body = new JsonBody(Api.body(context), List.of("period", "select"));
            send(context, project.varve().periods().reopen(period(body), body.texts("select")));
        });
    }

    private static String period(JsonBody body) {
        return body.text("period").orElseThrow(() -> HttpError.badRequest("The body needs a period, such as 2024-03."));
    }

    private void send(Context context, Periods.Report report) {
        statuses.latest();
        Api.send(context, report);
    }
}
