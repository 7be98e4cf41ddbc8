package dev.varve.jdbc;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.Model;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.TimeSpan;
import dev.varve.spi.FeedReader;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The greatest value that a watermark's column has had. Its JSON is a stored format. */
final class HighWaterMark {
    /** A transaction may commit long after it has set its rows' watermark. */
    private static final TimeSpan USUAL_TIME_BACK = new TimeSpan(1, "d");

    /** SQL Server's datetime counts thirds of a hundredth of a second, so it can compare below its own value as a driver reads and sends that. */
    private static final Duration ROUNDING = Duration.ofMillis(10);

    private static final long USUAL_COUNT_BACK = 10_000;

    private final Model.Watermark setting;
    private final ZoneId zone;
    private final Clock clock;
    private final ObjectNode position;
    private @Nullable String greatest;

    HighWaterMark(Model.Watermark setting, FeedReader.Request request) {
        this.setting = setting;
        this.zone = request.zone();
        this.clock = request.clock();
        JsonNode stored = request.position();
        boolean resumes = request.resume() == FeedReader.Resume.STRICTLY
                && stored.path("table").asText().equals(request.feed().name())
                && stored.path("column").asText().equals(setting.column());
        this.position = resumes
                ? stored.deepCopy()
                : Json.object().put("table", request.feed().name()).put("column", setting.column());
    }

    String column() {
        return setting.column();
    }

    /** Finds its column. A mark of another type is given up, since it may mean another time. */
    int positionIn(Schema columns) {
        Column column = columns.column(column())
                .orElseThrow(() -> new Failure(
                        "it has no column " + column() + "." + Words.suggestOrList(column(), columns.names())));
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
        String type = time ? column.type().toString() : "number";
        if (!position.path("type").asText(type).equals(type)) {
            position.remove("value");
        }
        position.put("type", type);
        return columns.columns().indexOf(column);
    }

    /** Advances the mark to a row's value; rows come in ascending order. An infinity, a zero date or a time in the future is ignored, since a later read would miss rows from it. */
    void pass(String value) {
        if (value.matches("-?\\d.*") && !value.matches("0000-.*|\\d{4}-(00-|..-00).*") && !isAhead(value)) {
            boolean isNumber = !isTime();
            // A number that has been typed wrongly may lie far ahead, and nothing tells it from a right one. So the
            // mark stays at the one before the greatest.
            if (!isNumber || !value.equals(greatest)) {
                position.put(
                        "value",
                        isNumber
                                ? requireNonNullElse(
                                        greatest, position.path("value").asText(value))
                                : value);
            }
            greatest = value;
        }
    }

    /** Gives up a number that the table's greatest has fallen behind, as after its numbers have begun again. */
    void forgetUnlessReachedBy(BigDecimal greatestNow) {
        if (position.has("value")
                && greatestNow.compareTo(new BigDecimal(position.path("value").asText())) < 0) {
            position.remove("value");
        }
    }

    private boolean isAhead(String value) {
        Instant now = clock.instant();
        return switch (position.path("type").asText()) {
            case "date" -> value.compareTo(LocalDate.ofInstant(now, zone).toString()) > 0;
            case "timestamp" -> Instant.parse(value).isAfter(now);
            case "timestamp_ntz" -> LocalDateTime.parse(value).isAfter(LocalDateTime.ofInstant(now, zone));
            default -> false;
        };
    }

    boolean isInstant() {
        return position.path("type").asText().equals("timestamp");
    }

    boolean isTime() {
        return !position.path("type").asText().equals("number");
    }

    JsonNode position() {
        return position;
    }

    /**
     * Returns the value to read from: the mark, less the lookback. A time in the future counts as now, so that one wrongly dated row does not
     * hide all later ones.
     */
    Optional<Object> since() {
        return Json.optional(position, "value", value -> switch (position.path("type")
                .asText()) {
            case "date" ->
                LocalDate.ofInstant(
                        back(LocalDate.parse(value).atStartOfDay(zone).toInstant()), zone);
            case "timestamp" -> back(Instant.parse(value)).minus(ROUNDING).atOffset(ZoneOffset.UTC);
            case "timestamp_ntz" ->
                LocalDateTime.ofInstant(
                        back(LocalDateTime.parse(value).atZone(zone).toInstant())
                                .minus(ROUNDING),
                        zone);
            default ->
                whole(new BigDecimal(value)
                        .subtract(setting.lookback()
                                .filter(back -> back.matches("\\d+"))
                                .map(BigDecimal::new)
                                .orElseGet(() -> usualCountBack(Double.parseDouble(value)))));
        });
    }

    /** A number that is a time of the last year, counted since 1970, gets a day as any time does. */
    private BigDecimal usualCountBack(double mark) {
        long now = clock.instant().getEpochSecond();
        long day = Duration.ofDays(1).toSeconds();
        return BigDecimal.valueOf(LongStream.of(1, 1_000, 1_000_000, 1_000_000_000)
                .filter(perSecond -> mark / perSecond > now - 366 * day && mark / perSecond < now + day)
                .map(perSecond -> perSecond * day)
                .findFirst()
                .orElse(USUAL_COUNT_BACK));
    }

    /** A database uses an index on whole numbers only for a whole number. */
    private static Object whole(BigDecimal number) {
        return number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE
                ? (Object) number.longValue()
                : number;
    }

    private Instant back(Instant greatest) {
        Instant time = Collections.min(List.of(greatest, clock.instant()));
        return setting.lookback()
                .filter(back -> !back.matches("\\d+"))
                .map(TimeSpan::parse)
                .orElse(USUAL_TIME_BACK)
                .before(time, zone);
    }
}
