package dev.varve.server.page;

import dev.varve.Environments;
import dev.varve.server.HttpError;
import dev.varve.server.Queries;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;

/** The lake's environments, and how each differs from production. */
public record EnvironmentPages(Site site, Queries queries) {
    public void addTo(RoutesConfig routes) {
        routes.get(
                "/environments",
                site.signedIn(context -> site.show(
                        context,
                        "environments",
                        Map.of("environments", environments().list()))));
        routes.get("/environments/{name}", site.signedIn(this::diff));
    }

    private Environments environments() {
        return site.project().varve().environments();
    }

    private void diff(Context context) {
        String name = context.pathParam("name");
        List<Environments.Info> all = environments().list();
        Environments.Info chosen = all.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound(
                        "There is no environment " + Words.quote(name) + ". It may have been dropped."));
        site.show(
                context,
                "environment",
                Map.of(
                        "chosen",
                        chosen,
                        "environments",
                        all,
                        "report",
                        queries.inTurn(() -> site.project()
                                .varve()
                                .asDefinedIn(name)
                                .environments()
                                .diff(name, List.of()))));
    }
}
