package dev.varve.server.page;

import dev.varve.Environments;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.server.HttpError;
import dev.varve.server.Queries;
import dev.varve.server.view.ResultGrid;
import dev.varve.shared.error.Failure;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL box. A link may fill it, and only its form runs it. */
public record SqlPage(Site site, Queries queries) {
    private static final int ROWS = 500;

    public void addTo(RoutesConfig routes) {
        routes.get("/sql", site.signedIn(context -> show(context, Optional.empty(), List.of(), "")));
        routes.post("/sql", site.form(context -> {
            List<String> warnings = new CopyOnWriteArrayList<>();
            try {
                show(context, Site.field(context, "query").map(query -> run(context, query, warnings)), warnings, "");
            } catch (VarveException | HttpError e) {
                show(context, Optional.empty(), List.of(), Failure.messageOf(e));
            }
        }));
    }

    private ResultGrid run(Context context, String query, List<String> warnings) {
        Varve served = site.project().varve();
        return queries.run(
                Queries.warning(
                        Site.field(context, "environment")
                                .filter(name -> !name.equalsIgnoreCase("production"))
                                .map(served::asDefinedIn)
                                .orElse(served),
                        warnings),
                query,
                Site.field(context, "as_of"),
                Site.field(context, "at").stream()
                        .flatMap(moments -> Stream.of(moments.split("\\s*,\\s*", -1)))
                        .toList(),
                rows -> ResultGrid.of(rows, ROWS, site.info().zone()));
    }

    private void show(Context context, Optional<ResultGrid> rows, List<String> warnings, String error) {
        site.show(
                context,
                "sql",
                Map.of(
                        "typed",
                        Stream.of("query", "as_of", "at", "environment")
                                .collect(Collectors.toMap(
                                        name -> name,
                                        name -> Site.field(context, name).orElse(""))),
                        "environments",
                        site.project().varve().environments().list().stream()
                                .map(Environments.Info::name)
                                .toList(),
                        "rows",
                        rows,
                        "warnings",
                        warnings,
                        "error",
                        error));
    }
}
