package dev.varve.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.Diff;
import dev.varve.HistoryEntry;
import dev.varve.ProjectInfo;
import dev.varve.Status;
import dev.varve.TableInfo;
import dev.varve.VarveException;
import dev.varve.error.Failure;
import dev.varve.schema.TableName;
import dev.varve.server.HttpError;
import dev.varve.server.LiveProject;
import dev.varve.server.OwnerAuth;
import dev.varve.server.Queries;
import dev.varve.server.RunBody;
import dev.varve.server.RunQueue;
import dev.varve.server.Scheduler;
import dev.varve.server.Secret;
import dev.varve.server.StatusCache;
import dev.varve.server.sharing.Sharing;
import dev.varve.sql.Sql;
import dev.varve.time.Slice;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The page's routes. All of it works without scripts, which add live updates and the calendar's arrow keys. */
public record Pages(
        LiveProject project,
        RunQueue runs,
        Scheduler scheduler,
        StatusCache statuses,
        Queries queries,
        OwnerAuth auth) {
    private static final TemplateEngine TEMPLATES = TemplateEngine.createPrecompiled(
            null, ContentType.Html, Pages.class.getClassLoader(), "dev.varve.server.templates");
    private static final Map<String, String> ASSETS =
            Map.of("varve.css", "text/css", "varve.js", "text/javascript", "varve.svg", "image/svg+xml");
    private static final int FEW = 6;
    private static final int MANY = 100;
    private static final int QUERY_ROWS = 500;

    public void addTo(RoutesConfig routes) {
        ASSETS.forEach((name, type) -> routes.get(
                "/assets/" + name,
                context -> context.contentType(type + "; charset=utf-8")
                        .header("Cache-Control", "max-age=300")
                        .result(requireNonNull(Pages.class.getResourceAsStream(name)))));
        routes.get("/", context -> {
            if (context.queryParam("token") != null) {
                signIn(context, context.queryParam("token"), "/");
            } else {
                signedIn(this::overview).handle(context);
            }
        });
        routes.post(
                "/sign-in",
                context -> signIn(
                        context, context.formParam("token"), requireNonNullElse(context.formParam("next"), "/")));
        routes.get("/tables/{table}", signedIn(this::table));
        routes.get("/tables/{table}/slices/{slice}", signedIn(this::slice));
        routes.get("/tables/{table}/slices/{slice}/diff", signedIn(this::diff));
        routes.post(
                "/tables/{table}/slices/{slice}",
                form(context -> start(
                        context, sliceOf(context).rebuild(project.current().project()))));
        routes.get("/runs", signedIn(context -> show(context, "runs", Map.of("runs", runs.latest(MANY)))));
        routes.post("/runs", form(context -> start(context, RunBody.selecting(context.formParams("select")))));
        routes.get(
                "/runs/{id}",
                signedIn(context -> show(
                        context,
                        "run",
                        Map.of(
                                "run",
                                runs.find(context.pathParam("id"))
                                        .orElseThrow(() -> HttpError.notFound("There is no such run."))))));
        routes.get("/sql", signedIn(context -> sql(context, Optional.empty())));
        routes.post("/sql", form(context -> sql(context, field(context, "query"))));
        routes.get("/recipients/{name}/profile", signedIn(context -> Sharing.profile(project, auth, context)));
    }

    private Handler signedIn(Handler page) {
        return context -> {
            if (auth.isSignedIn(context)) {
                page.handle(context);
            } else {
                render(
                        context.status(context.path().equals("/") ? HttpStatus.OK : HttpStatus.UNAUTHORIZED),
                        "signIn",
                        Map.of("next", context.path(), "wrong", false));
            }
        };
    }

    private Handler form(Handler action) {
        return signedIn(context -> {
            if (!new Secret(auth.formKey()).is(requireNonNullElse(context.formParam("key"), ""))) {
                throw new HttpError(
                        HttpStatus.FORBIDDEN,
                        "This form is not from this server, or is from before it restarted. Load the page again.");
            }
            action.handle(context);
        });
    }

    private void signIn(Context context, @Nullable String token, String next) {
        if (auth.signIn(context, requireNonNullElse(token, "").strip())) {
            context.redirect(next.matches("/(\\w[\\w%./-]*)?") ? next : "/", HttpStatus.SEE_OTHER);
        } else {
            render(context.status(HttpStatus.UNAUTHORIZED), "signIn", Map.of("next", next, "wrong", true));
        }
    }

    public static void refuse(Context context, HttpError error) {
        render(context, "refusal", Map.of("refusal", error));
    }

    private static void render(Context context, String template, Map<String, Object> parameters) {
        StringOutput html = new StringOutput();
        TEMPLATES.render(template + ".jte", parameters, html);
        context.header(
                        "Content-Security-Policy",
                        "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'")
                .contentType("text/html; charset=utf-8")
                .result(html.toString().getBytes(UTF_8));
    }

    private void show(Context context, String template, Map<String, Object> parameters) {
        ProjectInfo current = project.current().project();
        Map<String, Object> all = new HashMap<>(parameters);
        all.put(
                "frame",
                new PageFrame(
                        current.root().getFileName()
                                + project.varve()
                                        .environment()
                                        .map(name -> ", environment " + name)
                                        .orElse(""),
                        current.zone(),
                        project.now(),
                        project.error(),
                        auth.formKey()));
        render(context, template, all);
    }

    private void start(Context context, RunBody body) {
        context.redirect("/runs/" + runs.submit(body, Optional.empty()).record().id(), HttpStatus.SEE_OTHER);
    }

    private void overview(Context context) {
        LiveProject.Version version = project.current();
        List<Status.Table> all = statuses.all();
        List<TableView> tables =
                all.stream().map(table -> TableView.of(table, version.varve())).toList();
        show(
                context,
                "overview",
                Map.of(
                        "tables",
                        tables,
                        "graph",
                        TableGraph.of(tables, version.project()),
                        "problems",
                        all.stream().flatMap(SliceView.Problem::of).toList(),
                        "runs",
                        runs.latest(FEW),
                        "version",
                        version,
                        "scheduler",
                        scheduler));
    }

    private TableView tableOf(Context context) {
        return TableView.of(statuses.of(project.table(context.pathParam("table"))), project.varve());
    }

    private void table(Context context) {
        TableView table = tableOf(context);
        int page = Optional.ofNullable(context.queryParam("page"))
                .filter(number -> number.matches("\\d{1,5}"))
                .map(Integer::valueOf)
                .orElse(0);
        String name = table.status().table();
        Optional<TableInfo> info = table.exists() ? Optional.of(project.varve().describe(name)) : Optional.empty();
        List<HistoryEntry> history = info.map(stored ->
                        project.varve().log(name).historyWhile(entry -> entry.version() > stored.version() - 2 * FEW))
                .orElse(List.of());
        show(
                context,
                "table",
                Map.of(
                        "table",
                        table,
                        "calendar",
                        Calendar.of(table, page),
                        "plot",
                        RowsChart.of(table),
                        "info",
                        info,
                        "history",
                        history));
    }

    private SliceView sliceOf(Context context) {
        return SliceView.of(
                tableOf(context),
                Slice.stored(context.pathParam("slice")),
                statuses.all(),
                project.current().project());
    }

    private void slice(Context context) {
        SliceView view = sliceOf(context);
        TableName name = view.table().name();
        show(
                context,
                "slice",
                Map.of(
                        "view",
                        view,
                        "rejects",
                        rejects(name, view.slice()),
                        "lineage",
                        view.receipt()
                                .map(any -> project.varve()
                                        .lineage(name.toString(), view.slice().label()))));
    }

    private Optional<ResultGrid> rejects(TableName table, Slice slice) {
        if (!table.equals(table.owner())
                || project.varve().slices(table.rejects().toString()).stream()
                        .noneMatch(stored -> stored.rows() > 0
                                && TableView.sliceOf(stored.slice()).equals(slice))) {
            return Optional.empty();
        }
        String query = "SELECT %s reason, raw FROM %s WHERE %s ORDER BY ALL"
                .formatted(
                        project.current().project().isSource(table.toString()) ? "_file, _row," : "",
                        Sql.name(table.rejects()),
                        slice.isWhole() ? "true" : "_slice = " + Sql.literal(slice));
        return Optional.of(queries.run(query, Optional.empty(), List.of(), rows -> ResultGrid.of(rows, MANY)));
    }

    private void diff(Context context) {
        SliceView view = sliceOf(context);
        Slice before = view.before().orElseThrow(() -> HttpError.notFound("There is no slice before this one."));
        show(context, "diff", queries.inTurn(() -> {
            try (Diff diff = project.varve()
                    .diff(
                            view.table().name().toString(),
                            before.toString(),
                            view.slice().toString())) {
                return Map.of("view", view, "diff", diff, "rows", ResultGrid.of(diff.rows(), MANY));
            }
        }));
    }

    private static Optional<String> field(Context context, String name) {
        return Optional.ofNullable(context.formParam(name))
                .or(() -> Optional.ofNullable(context.queryParam(name)))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    /** A link may fill the box, and only its form runs it. */
    private void sql(Context context, Optional<String> query) {
        Map<String, Object> parameters = new HashMap<>(Map.of(
                "query",
                field(context, "query").orElse(""),
                "asOf",
                field(context, "as_of").orElse(""),
                "at",
                field(context, "at").orElse(""),
                "rows",
                Optional.empty(),
                "error",
                ""));
        try {
            parameters.put(
                    "rows",
                    query.map(text -> queries.run(
                            text,
                            field(context, "as_of"),
                            field(context, "at").stream()
                                    .flatMap(moments -> Stream.of(moments.split("\\s*,\\s*", -1)))
                                    .toList(),
                            rows -> ResultGrid.of(rows, QUERY_ROWS))));
        } catch (VarveException | HttpError e) {
            parameters.put("error", Failure.messageOf(e));
        }
        show(context, "sql", parameters);
    }
}
