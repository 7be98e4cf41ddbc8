package dev.varve.server.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.varve.ProjectInfo;
import dev.varve.server.Api;
import dev.varve.server.HttpError;
import dev.varve.server.LiveProject;
import dev.varve.server.OwnerAuth;
import dev.varve.server.Secret;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The protocol's routes. What a recipient may not see does not exist for it. */
public final class Sharing {
    public static final String PREFIX = "/delta-sharing";
    private static final String SHARE = PREFIX + "/shares/{share}";
    private static final String TABLE = SHARE + "/schemas/{schema}/tables/{table}";
    private static final int LONGEST_PAGE = 500;

    private final LiveProject project;
    private final OwnerAuth auth;
    private final FileLinks links;

    public Sharing(LiveProject project, OwnerAuth auth, Duration linkLifetime) {
        this.project = project;
        this.auth = auth;
        this.links = new FileLinks(project, linkLifetime);
    }

    public void addTo(RoutesConfig routes) {
        routes.get(
                PREFIX + "/shares",
                context -> page(context, shares(context).stream().map(share -> Map.of("name", share.name()))));
        routes.get(
                SHARE,
                context -> Api.send(
                        context, Map.of("share", Map.of("name", share(context).name()))));
        routes.get(
                SHARE + "/schemas",
                context -> page(
                        context,
                        tablesOf(context).stream()
                                .map(TableName::schema)
                                .distinct()
                                .map(schema -> Map.of(
                                        "name", schema, "share", share(context).name()))));
        routes.get(SHARE + "/schemas/{schema}/tables", context -> tables(context, inSchema(context)));
        routes.get(SHARE + "/all-tables", context -> tables(context, tablesOf(context)));
        routes.head(TABLE, context -> table(context).version());
        routes.get(TABLE + "/version", context -> table(context).version());
        routes.get(TABLE + "/metadata", context -> table(context).metadata());
        routes.post(TABLE + "/query", context -> table(context).query(Api.body(context)));
        routes.get(TABLE + "/changes", context -> table(context).changes());
        routes.get("/api/recipients/{name}/profile", context -> profile(project, auth, context));
        routes.get(FileLinks.ROUTE, links::serve);
        routes.head(FileLinks.ROUTE, links::serve);
    }

    /** For the owner to hand to a recipient. */
    public static void profile(LiveProject project, OwnerAuth auth, Context context) {
        String name = context.pathParam("name");
        String token = project.current().shares().stream()
                .flatMap(share -> Stream.ofNullable(share.tokens().get(name)))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound("No share has the recipient " + Words.quote(name) + "."));
        context.header(
                "Content-Disposition", "attachment; filename=\"" + name.replaceAll("[^\\w.-]", "_") + ".share\"");
        Api.send(
                context,
                Map.of("shareCredentialsVersion", 1, "endpoint", auth.base(context) + PREFIX, "bearerToken", token));
    }

    private static String token(Context context) {
        return OwnerAuth.bearer(context).orElse("");
    }

    private List<ProjectInfo.Share> shares(Context context) {
        Secret given = new Secret(token(context));
        List<ProjectInfo.Share> own = project.current().shares().stream()
                .filter(share -> share.tokens().values().stream().anyMatch(given::is))
                .toList();
        if (own.isEmpty()) {
            throw OwnerAuth.unknown(context, "Send a recipient's token, as Authorization: Bearer TOKEN.");
        }
        return own;
    }

    private ProjectInfo.Share share(Context context) {
        return shares(context).stream()
                .filter(share -> share.name().equalsIgnoreCase(context.pathParam("share")))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound("There is no such share."));
    }

    private List<TableName> tablesOf(Context context) {
        return share(context).tables().stream().map(TableName::parse).toList();
    }

    private List<TableName> inSchema(Context context) {
        List<TableName> tables = tablesOf(context).stream()
                .filter(table -> table.schema().equalsIgnoreCase(context.pathParam("schema")))
                .toList();
        if (tables.isEmpty()) {
            throw HttpError.notFound("The share has no such schema.");
        }
        return tables;
    }

    private SharedTable table(Context context) {
        TableName name = inSchema(context).stream()
                .filter(table -> table.table().equalsIgnoreCase(context.pathParam("table")))
                .findFirst()
                .orElseThrow(() -> HttpError.notFound("The share has no such table."));
        return new SharedTable(
                context,
                project.varve().log(name.toString()),
                name,
                links.forRecipient(token(context), name, auth.base(context)));
    }

    private void tables(Context context, List<TableName> tables) {
        String share = share(context).name();
        page(
                context,
                tables.stream().map(table -> Map.of("name", table.table(), "schema", table.schema(), "share", share)));
    }

    /** A page's token is the last name of the page before, so an edit between two pages repeats and skips nothing. */
    private static void page(Context context, Stream<Map<String, String>> items) {
        String most = requireNonNullElse(context.queryParam("maxResults"), String.valueOf(LONGEST_PAGE));
        String token = requireNonNullElse(context.queryParam("pageToken"), "");
        if (!most.matches("\\d{1,10}") || !token.matches("(p([0-9a-f]{2})*)?")) {
            throw HttpError.badRequest("maxResults must be a number from 0, and pageToken as the last page gave it.");
        }
        Function<Map<String, String>, String> position = item -> "p"
                + HexFormat.of().formatHex((item.getOrDefault("schema", "") + "." + item.get("name")).getBytes(UTF_8));
        List<Map<String, String>> rest = items.sorted(Comparator.comparing(position))
                .filter(item -> position.apply(item).compareTo(token) > 0)
                .toList();
        List<Map<String, String>> page = rest.stream()
                .limit(Math.min(Long.parseLong(most), LONGEST_PAGE))
                .toList();
        String next = page.isEmpty() ? (token.isEmpty() ? "p" : token) : position.apply(page.get(page.size() - 1));
        Api.send(
                context,
                page.size() == rest.size() ? Map.of("items", page) : Map.of("items", page, "nextPageToken", next));
    }
}
