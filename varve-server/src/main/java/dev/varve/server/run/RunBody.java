package dev.varve.server.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ProjectInfo;
import dev.varve.RunRequest;
import dev.varve.server.HttpError;
import dev.varve.server.JsonBody;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what a caller asks of a run. All of it is checked before the run is queued. */
public record RunBody(JsonNode json) {
    private static final List<String> FIELDS = List.of(
            "select",
            "exclude",
            "slice",
            "from",
            "to",
            "date",
            "pins",
            "unpin",
            "force",
            "allow_loss",
            "keep_stored",
            "publish");

    RunRequest request(ProjectInfo project) {
        JsonBody body = new JsonBody(json, FIELDS);

        if (body.text("slice").isPresent()
                && (body.text("from").isPresent() || body.text("to").isPresent())) {
            throw HttpError.badRequest("Give slice, or from and to, but not both.");
        }
        RunRequest request = RunRequest.select(selectors());
        request = body.text("slice").map(request::slice).orElse(request);
        request = body.text("from").map(request::from).orElse(request);
        request = body.text("to").map(request::to).orElse(request);
        request = body.text("date").map(RunBody::day).map(request::date).orElse(request);
        for (Map.Entry<String, String> pin : body.textsByName("pins").entrySet()) {
            request = request.pin(pin.getKey(), pin.getValue());
        }
        request = body.flag("unpin") ? request.unpin() : request;
        request = body.flag("force") ? request.force() : request;
        request = body.flag("allow_loss") ? request.allowLoss() : request;
        request = body.flag("keep_stored") ? request.keepStored() : request;
        project.check(request);
        if (!targets().isEmpty()) {
            project.checkTargets(targets());
        }
        return request;
    }

    List<String> selectors() {
        JsonBody body = new JsonBody(json, FIELDS);
        return Stream.concat(
                        body.texts("select").stream(),
                        body.texts("exclude").stream().map(selector -> "!" + selector))
                .toList();
    }

    /** Returns the targets to publish once the run has succeeded. */
    List<String> targets() {
        return new JsonBody(json, FIELDS).texts("publish");
    }

    public RunBody publishing(List<String> targets) {
        ObjectNode body = json.deepCopy();
        targets.forEach(target -> body.withArrayProperty("publish").add(target));
        return new RunBody(body);
    }

    /** Returns the same request with one more field, if there is a value for it. */
    public RunBody with(String field, Optional<String> value) {
        return value.map(text -> new RunBody(json.<ObjectNode>deepCopy().put(field, text)))
                .orElse(this);
    }

    public RunBody forced(boolean force) {
        return force ? new RunBody(json.<ObjectNode>deepCopy().put("force", true)) : this;
    }

    private static LocalDate day(String text) {
        try {
            return LocalDate.parse(text);
        } catch (DateTimeParseException e) {
            throw HttpError.badRequest("date needs a day such as 2020-06-25, and not " + Words.quote(text) + ".");
        }
    }

    public static RunBody selecting(List<String> selectors) {
        ObjectNode json = Json.object();
        selectors.forEach(selector -> json.withArrayProperty("select").add(selector));
        return new RunBody(json);
    }
}
