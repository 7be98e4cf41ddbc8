package dev.varve.command.why;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why some figures have changed.
 *
 * @param since names the earlier state, as {@code until} does the later
 */
public record Answer(
        TableName table, Counted counted, String since, String until, List<Bridge> figures, List<String> warnings) {
    /** @param leftOut the slices that have come since, and that no range has asked for */
    public record Counted(List<Slice> slices, Optional<String> where, List<Slice> leftOut) {}

    /** The way of one figure from its earlier value to its later one. A value is empty where the measure is null. */
    public record Bridge(
            String measure,
            Optional<Object> group,
            Optional<BigDecimal> before,
            Optional<BigDecimal> after,
            BigDecimal unexplained,
            List<Effect> effects) {}

    public record Effect(Reason reason, BigDecimal amount) {}

    /**
     * A cause, or several that have become one.
     *
     * @param detail what the other fields do not say; it may be empty
     */
    public record Reason(
            Cause.Kind kind,
            TableName table,
            Slice slice,
            Optional<String> file,
            String detail,
            Optional<Evidence> evidence) {}

    /**
     * @param rows the first of those that differ, each with its {@code _change_type}
     * @param count how many there are in all
     * @param diff the edit, in the unified format; it may be empty
     */
    public record Evidence(List<Map<String, @Nullable Object>> rows, long count, String diff) {}
}
