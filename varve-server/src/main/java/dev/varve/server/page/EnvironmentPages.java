package dev.varve.server.page;

import dev.varve.EnvironmentReport;
import dev.varve.Environments;
import dev.varve.Varve;
import dev.varve.server.HttpError;
import dev.varve.server.Queries;
import dev.varve.server.StatusCache;
import dev.varve.server.view.Problem;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The lake's environments, and how each differs from production. */
public final class EnvironmentPages {
    private final Site site;
    private final StatusCache statuses;
    private final Queries queries;
    private final Map<String, Comparison> known = new ConcurrentHashMap<>();

    /** @param basis all that it was worked out from, so that a page which stays open costs nothing until that changes */
    private record Comparison(List<?> basis, EnvironmentReport report, List<Problem> failures) {}

    public EnvironmentPages(Site site, StatusCache statuses, Queries queries) {
        this.site = site;
        this.statuses = statuses;
        this.queries = queries;
    }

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
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound(
                        "There is no environment " + Words.quote(name) + ". It may have been dropped."));
        known.keySet().retainAll(all.stream().map(Environments.Info::name).toList());
        Comparison comparison = compare(chosen);
        site.show(
                context,
                "environment",
                Map.of(
                        "chosen",
                        chosen,
                        "environments",
                        all,
                        "report",
                        comparison.report,
                        "failures",
                        comparison.failures));
    }

    private Comparison compare(Environments.Info chosen) {
        List<?> basis = List.of(
                chosen,
                statuses.all().stream()
                        .map(table -> table.table() + table.version() + table.stale())
                        .toList());
        Comparison comparison = known.get(chosen.name());
        if (comparison == null || !comparison.basis.equals(basis)) {
            Varve own = site.project().varve().asDefinedIn(chosen.name());
            comparison = queries.inTurn(() -> new Comparison(
                    basis,
                    own.environments().diff(chosen.name(), List.of()),
                    own.status().tables().stream()
                            .flatMap(table -> Problem.failures(table).stream())
                            .toList()));
            known.put(chosen.name(), comparison);
        }
        return comparison;
    }
}
