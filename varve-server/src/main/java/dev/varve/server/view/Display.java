package dev.varve.server.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import dev.varve.Lineage;
import dev.varve.server.run.RunRecord;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats numbers, times and links for the page. */
public final class Display {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private Display() {}

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String time(Instant time, ZoneId zone) {
        return TIME.format(time.atZone(zone));
    }

    public static String took(RunRecord run, Instant now) {
        Optional<Instant> end = Json.optional(run.json(), "finished", Instant::parse)
                .or(() -> run.isOver() ? Optional.empty() : Optional.of(now));
        return Json.optional(run.json(), "started", Instant::parse)
                .flatMap(start -> end.map(stop -> Duration.between(start, stop)))
                .map(took -> took.toMinutes() == 0
                        ? String.format(Locale.ROOT, "%.1f s", took.toMillis() / 1000.0)
                        : took.toMinutes() + " min " + took.toSecondsPart() + " s")
                .orElse("");
    }

    /** What a run was asked to do, as the command line would say it. */
    public static String request(RunRecord run) {
        JsonNode request = run.request();
        Stream<String> options = request.properties().stream()
                .filter(field -> !field.getValue().isNull() && !field.getValue().equals(BooleanNode.FALSE))
                .flatMap(field -> switch (field.getKey()) {
                    case "select" ->
                        field.getValue().isArray()
                                ? field.getValue().valueStream().map(JsonNode::asText)
                                : Stream.of(field.getValue().asText());
                    case "exclude", "publish" ->
                        (field.getValue().isArray() ? field.getValue().valueStream() : Stream.of(field.getValue()))
                                .map(each -> "--" + field.getKey() + " " + each.asText());
                    case "pins" ->
                        Json.texts(field.getValue()).entrySet().stream().map(pin -> "--pin " + pin);
                    default ->
                        Stream.of("--" + field.getKey().replace('_', '-')
                                + (field.getValue().isBoolean()
                                        ? ""
                                        : " " + field.getValue().asText()));
                });
        return Stream.concat(Stream.of("run"), options).collect(joining(" "));
    }

    public static String encoded(Object text) {
        return URLEncoder.encode(text.toString(), UTF_8);
    }

    /** Returns the address of the SQL box, filled with a query of this table. */
    public static String query(String table) {
        return "/sql?query=" + encoded("select * from " + Sql.name(TableName.parse(table)) + " limit 100");
    }

    /** Returns the address of a slice as it was when it was read. */
    public static String link(Lineage read) {
        return link(read.table(), read.slice()) + "?version=" + read.version();
    }

    public static String columnLink(String table, String column) {
        return link(table) + "/column?name=" + encoded(column);
    }

    public static String link(Object table) {
        return "/tables/" + encoded(table);
    }

    /** @param slice null for a table without slices */
    public static String link(Object table, @Nullable Object slice) {
        return link(table) + "/slices/" + requireNonNullElse(slice, Slice.WHOLE);
    }
}
