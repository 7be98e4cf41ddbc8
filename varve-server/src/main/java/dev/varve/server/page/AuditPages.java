package dev.varve.server.page;

import dev.varve.Upkeep;
import dev.varve.VarveException;
import dev.varve.WhyRequest;
import dev.varve.server.HttpError;
import dev.varve.server.Queries;
import dev.varve.server.StatusCache;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Why a slice's figures have changed, and what has been restated since each tag. */
public record AuditPages(Site site, StatusCache statuses, Queries queries) {
    private static final String WHY = "/tables/{table}/slices/{slice}/why";
    private static final List<String> FIELDS = List.of("since", "until", "measure", "where", "by", "pending");

    public void addTo(RoutesConfig routes) {
        routes.get(WHY, site.signedIn(this::why));
        routes.post(WHY, site.form(this::why));
        routes.get("/tags", site.signedIn(context -> site.show(context, "tags", Map.of("tags", tags()))));
        routes.get("/tags/{name}", site.signedIn(this::tag));
    }

    /** Returns the newest first. */
    private List<Upkeep.Tag> tags() {
        List<Upkeep.Tag> tags = new ArrayList<>(site.project().varve().upkeep().tags());
        Collections.reverse(tags);
        return tags;
    }

    private void why(Context context) {
        String table = site.table(context, statuses).name();
        Slice slice = Slice.stored(context.pathParam("slice"));
        Map<String, Object> page = new HashMap<>(Map.of(
                "table",
                table,
                "slice",
                slice,
                "typed",
                FIELDS.stream()
                        .collect(Collectors.toMap(
                                name -> name, name -> Site.field(context, name).orElse(""))),
                "tags",
                tags().stream().map(Upkeep.Tag::name).toList(),
                "answer",
                Optional.empty(),
                "error",
                ""));
        try {
            page.put("answer", Optional.of(queries.inTime(varve -> varve.why(request(context, table, slice)))));
        } catch (VarveException | HttpError e) {
            page.put("error", Failure.messageOf(e));
        }
        site.show(context, "why", page);
    }

    /** As in the SQL box, a link may fill in SQL, and only the form runs it. */
    private static WhyRequest request(Context context, String table, Slice slice) {
        WhyRequest request = WhyRequest.of(table).rows();
        request = slice.isWhole() ? request : request.slice(slice.toString());
        request = Site.field(context, "since").map(request::since).orElse(request);
        request = Site.field(context, "until").map(request::until).orElse(request);
        request = Site.field(context, "by").map(request::by).orElse(request);
        request = Site.field(context, "pending").isPresent() ? request.pending() : request;
        if (context.method().equals(HandlerType.POST)) {
            request = Site.field(context, "measure").map(request::measure).orElse(request);
            request = Site.field(context, "where").map(request::where).orElse(request);
        }
        return request;
    }

    private void tag(Context context) {
        String name = context.pathParam("name");
        Upkeep.Tag tag = tags().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        HttpError.notFound("There is no tag " + Words.quote(name) + ". It may have been deleted."));
        site.show(
                context,
                "tag",
                Map.of("tag", tag, "restated", queries.inTime(varve -> varve.restated(name, List.of()))));
    }
}
