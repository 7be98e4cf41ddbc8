package dev.varve.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.json.JsonText;
import dev.varve.server.run.RunBody;
import dev.varve.server.run.RunFilter;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.server.view.Display;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The routes under {@code /api}, which {@code openapi.json} describes. */
public record Api(LiveProject project, RunQueue runs, Queries queries, OwnerAuth auth) {
    private static final String JSON = "application/json; charset=utf-8";
    /** More would not fit into an answer's headers. */
    private static final int MOST_WARNINGS = 3;

    private static final String USUAL_RUNS = "50";

    void addTo(RoutesConfig routes) {
        routes.get(
                "/openapi.json",
                context -> context.contentType(JSON)
                        .result(requireNonNull(Api.class.getResourceAsStream("openapi.json"))));
        routes.before("/api/*", auth::requireToken);
        routes.post("/api/runs", this::start);
        routes.get(
                "/api/runs",
                context -> send(
                        context,
                        Json.array()
                                .addAll(runs.latest(RunFilter.of(context), limit(context)).stream()
                                        .map(RunRecord::json)
                                        .toList())));
        routes.get(
                "/api/runs/{id}",
                context -> send(context, runs.require(context.pathParam("id")).json()));
        routes.post("/api/runs/{id}/cancel", context -> {
            RunRecord run = runs.cancel(context.pathParam("id"));
            send(context.status(run.isOver() ? HttpStatus.OK : HttpStatus.ACCEPTED), run.json());
        });
        routes.get("/api/tables", context -> send(context, queries.inTurn(project.varve()::status)));
        routes.get(
                "/api/tables/{name}", context -> send(context, project.varve().describe(table(context))));
        routes.get(
                "/api/tables/{name}/history",
                context -> send(context, project.varve().history(table(context))));
        routes.get(
                "/api/tables/{name}/lineage",
                context -> send(
                        context,
                        project.varve()
                                .lineage(table(context), context.queryParam("slice"), context.queryParam("at"))));
        routes.post("/api/sql", this::query);
        new AuditApi(project, queries).addTo(routes);
    }

    public static void send(Context context, Object value) {
        context.contentType(JSON)
                .result((value instanceof JsonNode json ? json.toString() : JsonText.of(value)).getBytes(UTF_8));
    }

    /** Parses the request's JSON object. An empty body counts as an empty object. */
    public static JsonNode body(Context context) {
        String text = new String(context.bodyAsBytes(), UTF_8);
        try {
            JsonNode json = text.isBlank() ? Json.object() : Json.parse(text);
            if (json.isObject()) {
                return json;
            }
        } catch (Failure e) {
            throw HttpError.badRequest(
                    "The body is not JSON: " + Failure.messageOf(e).replaceFirst(".*?: ", ""));
        }
        throw HttpError.badRequest("The body must be a JSON object.");
    }

    private String table(Context context) {
        return project.table(context.pathParam("name"));
    }

    private static int limit(Context context) {
        String limit = requireNonNullElse(context.queryParam("limit"), USUAL_RUNS);
        if (!limit.matches("\\d{1,3}|1000")) {
            throw HttpError.badRequest("limit must be a number up to 1000.");
        }
        return Integer.parseInt(limit);
    }

    /** Reads a flag of the address, which is false if it is left out. */
    static boolean isTrue(String name, @Nullable String value) {
        if (value != null && !value.matches("(?i)true|false")) {
            throw HttpError.badRequest(name + " must be true or false.");
        }
        return Boolean.parseBoolean(value);
    }

    private void start(Context context) {
        boolean waits = isTrue("wait", context.queryParam("wait"));
        RunQueue.OpenRun ticket = runs.submit(new RunBody(body(context)), Optional.empty());
        context.header("Location", "/api/runs/" + ticket.record().id());
        if (waits) {
            context.future(() -> ticket.end().thenAccept(run -> send(context, run.json())));
        } else {
            send(context.status(HttpStatus.ACCEPTED), ticket.record().json());
        }
    }

    private void query(Context context) {
        JsonBody body = new JsonBody(body(context), List.of("query", "as_of", "at"));
        String query = body.text("query").orElseThrow(() -> HttpError.badRequest("The body needs a query."));
        List<String> warnings = new CopyOnWriteArrayList<>();
        String rows = queries.run(
                Queries.warning(project.varve(), warnings), query, body.text("as_of"), body.texts("at"), queries::json);
        warnings.stream()
                .limit(MOST_WARNINGS)
                .forEach(text -> context.res()
                        .addHeader(
                                "Varve-Warning",
                                Display.encoded(Words.cut(text, 200)).replace("+", "%20")));
        context.contentType(JSON).result(rows.getBytes(UTF_8));
    }
}
