package dev.varve.jdbc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ingest.Tap;
import dev.varve.project.Model;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Failure;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Span;
import dev.varve.value.Words;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The greatest value that a watermark's column has had. Its JSON is a stored format. */
final class HighWater {
    private final Model.Watermark setting;
    private final ZoneId zone;
    private final ObjectNode position;

    HighWater(Model.Watermark setting, Tap.Request request) {
        this.setting = setting;
        this.zone = request.zone();
        JsonNode stored = request.position();
        boolean resumes = request.resume() == Tap.Resume.STRICTLY
                && stored.path("table").asText().equals(request.feed().name())
                && stored.path("column").asText().equals(setting.column());
        this.position = resumes
                ? stored.deepCopy()
                : Json.object().put("table", request.feed().name()).put("column", setting.column());
    }

    String column() {
        return setting.column();
    }

    int positionIn(Schema columns) {
        Column column = columns.column(column())
                .orElseThrow(() ->
                        new Failure("it has no column " + column() + "." + Words.suggest(column(), columns.names())));
        boolean time =
                Set.of(Scalar.DATE, Scalar.TIMESTAMP, Scalar.TIMESTAMP_NTZ).contains(column.type());
        if (!(time || column.type() == Scalar.LONG || column.type() instanceof ColumnType.Decimal)
                || setting.lookback()
                        .filter(back -> back.matches("\\d+") == time)
                        .isPresent()) {
            throw new Failure(
                    "the watermark %s must be a date or a timestamp, with a lookback such as 1d; or an exact number, with one such as 1000."
                            .formatted(column()));
        }
        position.put("type", time ? column.type().toString() : "number");
        return columns.columns().indexOf(column);
    }

    /** Rows come in its order. An infinity is no place to go on from. */
    void pass(String value) {
        if (value.matches("-?\\d.*")) {
            position.put("value", value);
        }
    }

    JsonNode position() {
        return position;
    }

    /** Less the lookback. A time counts as now at the latest, so that one row dated in the future does not hide all that follow. */
    Optional<Object> since() {
        return Json.optional(position, "value", value -> switch (position.path("type")
                .asText()) {
            case "date" ->
                LocalDate.ofInstant(
                        back(LocalDate.parse(value).atStartOfDay(zone).toInstant()), zone);
            case "timestamp" -> back(Instant.parse(value)).atOffset(ZoneOffset.UTC);
            case "timestamp_ntz" ->
                LocalDateTime.ofInstant(
                        back(LocalDateTime.parse(value).atZone(zone).toInstant()), zone);
            default ->
                whole(new BigDecimal(value)
                        .subtract(new BigDecimal(setting.lookback()
                                .filter(back -> back.matches("\\d+"))
                                .orElse("0"))));
        });
    }

    /** A database uses an index on whole numbers only for a whole number. */
    private static Object whole(BigDecimal number) {
        return number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE
                ? (Object) number.longValue()
                : number;
    }

    private Instant back(Instant greatest) {
        Instant time = Collections.min(List.of(greatest, Instant.now()));
        return setting.lookback()
                .filter(back -> !back.matches("\\d+"))
                .map(span -> Span.parse(span).before(time, zone))
                .orElse(time);
    }
}
