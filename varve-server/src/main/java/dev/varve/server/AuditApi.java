package dev.varve.server;

import static java.util.Objects.requireNonNull;

import dev.varve.WhyRequest;
import dev.varve.shared.text.Words;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** The routes that say why a figure has changed, what has been restated, and what a publish would replace. None of them writes. */
record AuditApi(LiveProject project, Queries queries) {
    private static final Map<String, BiFunction<WhyRequest, String, WhyRequest>> WHY = Map.ofEntries(
            Map.entry("slice", WhyRequest::slice),
            Map.entry("from", WhyRequest::from),
            Map.entry("to", WhyRequest::to),
            Map.entry("since", WhyRequest::since),
            Map.entry("until", WhyRequest::until),
            Map.entry("measure", WhyRequest::measure),
            Map.entry("where", WhyRequest::where),
            Map.entry("by", WhyRequest::by),
            Map.entry("cause", WhyRequest::cause),
            Map.entry("rows", (request, value) -> Api.isTrue("rows", value) ? request.rows() : request),
            Map.entry("pending", (request, value) -> Api.isTrue("pending", value) ? request.pending() : request));

    void addTo(RoutesConfig routes) {
        routes.get("/api/tables/{name}/why", this::why);
        routes.get("/api/restated", this::restated);
        routes.get("/api/publish", this::foreseePublish);
    }

    private void why(Context context) {
        Map<String, List<String>> given = parameters(context, WHY.keySet());
        if (given.containsKey("slice") && (given.containsKey("from") || given.containsKey("to"))) {
            throw HttpError.badRequest("Give slice, or from and to, but not both.");
        }
        WhyRequest request = WhyRequest.of(project.table(context.pathParam("name")));
        for (Map.Entry<String, List<String>> parameter : given.entrySet()) {
            if (parameter.getValue().size() > 1
                    && !Set.of("measure", "where", "cause").contains(parameter.getKey())) {
                throw HttpError.badRequest("Give " + parameter.getKey() + " only once.");
            }
            for (String value : parameter.getValue()) {
                request = requireNonNull(WHY.get(parameter.getKey())).apply(request, value);
            }
        }
        WhyRequest whole = request;
        Api.send(context, queries.inTime(varve -> varve.why(whole)));
    }

    private void restated(Context context) {
        parameters(context, Set.of("since", "select"));
        String since = Optional.ofNullable(context.queryParam("since"))
                .orElseThrow(() -> HttpError.badRequest("Give since, which is a tag or a time."));
        Api.send(context, queries.inTime(varve -> varve.restated(since, context.queryParams("select"))));
    }

    private void foreseePublish(Context context) {
        parameters(context, Set.of("target", "force"));
        boolean all = Api.isTrue("force", context.queryParam("force"));
        Api.send(context, queries.inTurn(() -> project.varve().planPublish(context.queryParams("target"), all)));
    }

    /** A misspelt parameter is refused, since the answer would be to another question. */
    private static Map<String, List<String>> parameters(Context context, Set<String> known) {
        for (String name : context.queryParamMap().keySet()) {
            if (!known.contains(name)) {
                throw HttpError.badRequest("There is no parameter " + Words.quote(name) + "."
                        + Words.suggestOrList(name, known.stream().sorted().toList()));
            }
        }
        return context.queryParamMap();
    }
}
