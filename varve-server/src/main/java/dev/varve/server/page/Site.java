package dev.varve.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.ProjectInfo;
import dev.varve.Status;
import dev.varve.server.HttpError;
import dev.varve.server.LiveProject;
import dev.varve.server.OwnerAuth;
import dev.varve.server.Secret;
import dev.varve.server.StatusCache;
import dev.varve.server.job.Alerts;
import dev.varve.server.sharing.Sharing;
import dev.varve.server.view.Display;
import dev.varve.server.view.TableView;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What all pages share: signing in, the guard on forms, the frame and the assets. */
public record Site(LiveProject project, Alerts alerts, OwnerAuth auth) {
    private static final TemplateEngine TEMPLATES = TemplateEngine.createPrecompiled(
            null, ContentType.Html, Site.class.getClassLoader(), "dev.varve.server.templates");
    private static final Map<String, String> ASSETS =
            Map.of("varve.css", "text/css", "varve.js", "text/javascript", "varve.svg", "image/svg+xml");
    /** An address on this server, and short enough for a header. */
    private static final Pattern OWN_ADDRESS = Pattern.compile("/([\\w?][!-~&&[^\\\\]]{0,4000})?");

    public void addTo(RoutesConfig routes) {
        ASSETS.forEach((name, type) -> routes.get(
                "/assets/" + name,
                context -> context.contentType(type + "; charset=utf-8")
                        .header("Cache-Control", "max-age=300")
                        .result(requireNonNull(Site.class.getResourceAsStream(name)))));
        routes.post(
                "/sign-in",
                context -> signIn(
                        context,
                        field(context, "token").orElse(""),
                        field(context, "next").orElse("/")));
        routes.post("/sign-out", context -> {
            if (auth.isSignedIn(context)) {
                requireFormKey(context);
                auth.signOut(context);
            }
            context.redirect("/", HttpStatus.SEE_OTHER);
        });
        routes.get("/alerts", signedIn(context -> show(context, "alerts", Map.of())));
        routes.post("/alerts", form(context -> {
            alerts.dismiss(context.formParams("run"));
            context.redirect("/alerts", HttpStatus.SEE_OTHER);
        }));
        routes.get("/recipients/{name}/profile", signedIn(context -> Sharing.profile(project, auth, context)));
    }

    Handler signedIn(Handler page) {
        return context -> {
            if (auth.isSignedIn(context)) {
                page.handle(context);
            } else {
                render(
                        context.status(context.path().equals("/") ? HttpStatus.OK : HttpStatus.UNAUTHORIZED),
                        "signIn",
                        Map.of("next", wayBack(context), "wrong", false));
            }
        };
    }

    /** Each form is sent to the address of its own page, which fills it from the query. So signing in loses nothing that was typed. */
    private static String wayBack(Context context) {
        String query = Stream.of(context.queryParamMap(), context.formParamMap())
                .flatMap(fields -> fields.entrySet().stream())
                .filter(field -> !field.getKey().equals("key"))
                .flatMap(field -> field.getValue().stream()
                        .map(value -> Display.encoded(field.getKey()) + "=" + Display.encoded(value)))
                .collect(joining("&"));
        String whole = context.path() + "?" + query;
        return !query.isEmpty() && OWN_ADDRESS.matcher(whole).matches() ? whole : context.path();
    }

    Handler form(Handler action) {
        return signedIn(context -> {
            requireFormKey(context);
            action.handle(context);
        });
    }

    private void requireFormKey(Context context) {
        if (!new Secret(auth.formKey(context)).is(requireNonNullElse(context.formParam("key"), ""))) {
            throw new HttpError(
                    HttpStatus.FORBIDDEN,
                    "This form is not from this server, or is from before you last signed in. Load the page again.");
        }
    }

    void signIn(Context context, String token, String next) {
        if (auth.signIn(context, token)) {
            context.redirect(OWN_ADDRESS.matcher(next).matches() ? next : "/", HttpStatus.SEE_OTHER);
        } else {
            render(context.status(HttpStatus.UNAUTHORIZED), "signIn", Map.of("next", next, "wrong", true));
        }
    }

    /** Returns a field of a form or of the address, unless it is blank. */
    static Optional<String> field(Context context, String name) {
        return Optional.ofNullable(context.formParam(name))
                .or(() -> Optional.ofNullable(context.queryParam(name)))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    static Optional<Integer> number(Context context, String name) {
        return field(context, name).map(text -> {
            if (!text.matches("[0-9]{1,9}")) {
                throw HttpError.badRequest(name + " must be a whole number.");
            }
            return Integer.valueOf(text);
        });
    }

    ProjectInfo info() {
        return project.current().project();
    }

    /** Returns the table that a request's path names. */
    TableView table(Context context, StatusCache statuses) {
        String asked = context.pathParam("table");
        Status.Table status = statuses.tables().get(asked);
        if (status == null) {
            String name = project.table(asked);
            status = Optional.ofNullable(statuses.latest().get(name))
                    .orElseThrow(() -> HttpError.notFound(name + " has just been dropped."));
        }
        return TableView.of(status, info());
    }

    public static void refuse(Context context, HttpError error) {
        render(context, "refusal", Map.of("refusal", error));
    }

    void show(Context context, String template, Map<String, ?> parameters) {
        LiveProject.Version current = project.current();
        Map<String, Object> all = new HashMap<>(parameters);
        all.put(
                "frame",
                new PageFrame(
                        String.valueOf(current.project().root().getFileName()),
                        current.varve().environment(),
                        current.project().zone(),
                        project.now(),
                        project.error(),
                        alerts.undelivered(),
                        auth.formKey(context)));
        render(context, template, all);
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
}
