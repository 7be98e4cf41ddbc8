package dev.varve.server.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.server.run.RunRecord;
import dev.varve.server.run.TableOutcome;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What is sent for an alert.
 *
 * @param record empty if newer runs have pushed it out
 * @param address of the run's page
 * @param owners gives a table's owner
 */
record AlertMessage(
        Alert alert, Optional<RunRecord> record, String address, Function<String, Optional<String>> owners) {
    private static final int MOST_TABLES = 5;
    private static final int LONGEST_REASON = 400;

    /** Slack and Google Chat show about 4,000 characters. Even if JSON escapes each, these stay within the 28 KB of a card for Teams. */
    private static final int LONGEST_CHAT = 3_500;

    /** @param format as {@code alert_format} names it */
    JsonNode body(String format) {
        return switch (format) {
            case "slack" -> Json.object().put("text", text(forChat(AlertMessage::forSlack)));
            // Google Chat has no escapes, and reads what stands in angle brackets as a mention or a link.
            case "google_chat" ->
                Json.object()
                        .put("text", text(forChat(line -> line.replace('<', '‹').replace('>', '›'))));
            case "teams" -> card();
            default -> report();
        };
    }

    /** Slack reads these three as markup, by which a row's text could call a whole channel. */
    private static String forSlack(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private String text(List<String> lines) {
        return String.join("\n", lines) + "\n" + address;
    }

    private JsonNode report() {
        ObjectNode body = record.map(RunRecord::report)
                .filter(JsonNode::isObject)
                .map(JsonNode::<ObjectNode>deepCopy)
                .orElseGet(Json::object);
        alert.kinds().forEach(body.putArray("alerts")::add);
        alert.overdue().keySet().forEach(body.putArray("overdue")::add);
        alert.restated().keySet().forEach(body.putArray("restated")::add);
        tables().forEach(table -> owners.apply(table)
                .ifPresent(owner -> body.withObjectProperty("owners").put(table, owner)));
        return body.put("id", alert.run())
                .put("job", alert.job())
                .put("url", address)
                .put("text", text(lines().map(AlertMessage::forSlack).toList()))
                .put("error", record.flatMap(RunRecord::error).orElse(null));
    }

    /** The tables that the alert is about. */
    private Stream<String> tables() {
        return alert.kinds().stream()
                .flatMap(kind -> switch (kind) {
                    case "overdue" -> alert.overdue().keySet().stream();
                    case "restated" -> alert.restated().keySet().stream();
                    default ->
                        record.stream()
                                .flatMap(found -> kind.equals("rejects")
                                        ? Stream.concat(found.rejected().stream(), found.unmet("drop").stream())
                                        : found.tables(kind).stream())
                                .map(TableOutcome::table);
                })
                .distinct();
    }

    private Stream<String> whose() {
        Map<String, List<String>> byOwner = new TreeMap<>();
        tables().forEach(table -> owners.apply(table)
                .ifPresent(owner ->
                        byOwner.computeIfAbsent(owner, any -> new ArrayList<>()).add(table)));
        return byOwner.entrySet().stream()
                .map(owner -> Words.cut(
                        "%s owns %s.".formatted(owner.getKey(), Words.list(owner.getValue())), LONGEST_REASON));
    }

    /** An Adaptive Card. Its text runs, unlike its text blocks, are not read as Markdown. */
    private JsonNode card() {
        ObjectNode message = Json.object().put("type", "message");
        ObjectNode card = message.putArray("attachments")
                .addObject()
                .put("contentType", "application/vnd.microsoft.card.adaptive")
                .putObject("content")
                .put("type", "AdaptiveCard")
                .put("version", "1.2");
        ArrayNode blocks = card.putArray("body");
        forChat(line -> line)
                .forEach(line -> blocks.addObject()
                        .put("type", "RichTextBlock")
                        .putArray("inlines")
                        .addObject()
                        .put("type", "TextRun")
                        .put("text", line)
                        .put("weight", blocks.size() == 1 ? "bolder" : "default"));
        card.putArray("actions")
                .addObject()
                .put("type", "Action.OpenUrl")
                .put("title", "Open the run")
                .put("url", address);
        return message;
    }

    /** Returns the first lines, as far as a chat has room. */
    private List<String> forChat(UnaryOperator<String> escaped) {
        List<String> lines = new ArrayList<>();
        int room = LONGEST_CHAT;
        for (String line : lines().map(escaped).toList()) {
            room -= line.length() + 1;
            if (room < 0) {
                lines.add("The run's page has the rest.");
                break;
            }
            lines.add(line);
        }
        return lines;
    }

    private Stream<String> lines() {
        String headline = "Varve: the job %s %s%s."
                .formatted(
                        alert.job(),
                        alert.kinds().contains("failed") ? "failed" : "needs attention",
                        record.map(found -> " (" + found.summary() + ")").orElse(""));
        return Stream.concat(
                Stream.concat(Stream.of(Words.cut(headline, 2 * LONGEST_REASON)), whose()),
                alert.kinds().stream().flatMap(this::lines));
    }

    private Stream<String> lines(String kind) {
        List<String> lines = switch (kind) {
            case "overdue" ->
                alert.overdue().entrySet().stream()
                        .map(source -> source.getKey() + " is overdue: "
                                + (source.getValue().isEmpty()
                                        ? "it has never been delivered"
                                        : "its newest delivery is " + source.getValue()))
                        .toList();
            case "restated" ->
                alert.restated().entrySet().stream()
                        .map(table -> (table.getKey() + " " + Words.cut(table.getValue(), LONGEST_REASON)).strip()
                                + " has been restated after it was published or tagged")
                        .toList();
            case "rejects" -> record.stream().flatMap(AlertMessage::rowsLeftOut).toList();
            default ->
                record.stream()
                        .flatMap(found -> found.tables(kind).stream())
                        .map(table ->
                                "%s %s: %s".formatted(table.where(), kind, Words.cut(table.why(), LONGEST_REASON)))
                        .toList();
        };
        return Stream.concat(
                lines.stream().limit(MOST_TABLES),
                Stream.of("and " + Words.count(lines.size() - (long) MOST_TABLES, "more table"))
                        .filter(any -> lines.size() > MOST_TABLES));
    }

    private static Stream<String> rowsLeftOut(RunRecord record) {
        return Stream.concat(
                record.rejected().stream()
                        .map(table ->
                                "%s: %s rejected".formatted(table.where(), Words.count(table.sum("rejected"), "row"))),
                record.unmet("drop").stream()
                        .map(table -> "%s: %s dropped, since %s"
                                .formatted(table.where(), Words.count(table.sum("unmet"), "row"), table.why())));
    }
}
