package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.command.why.Answer;
import dev.varve.project.Project;
import dev.varve.shared.text.ValueText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a table's figures have changed.
 *
 * @param slices those whose rows count; none for a table without slices
 * @param leftOut the slices that have come since the earlier state, which count only if a range asks for them
 * @param since names the earlier state, such as {@code at board-pack}, as {@code until} does the later
 */
public record Explanation(
        String table,
        List<String> slices,
        @Nullable String where,
        List<String> leftOut,
        String since,
        String until,
        List<Figure> figures,
        List<String> warnings) {
    /**
     * The earlier value, the effects and what is unexplained add up exactly to the later value. A null counts as 0.
     *
     * @param group the value of the column that {@link WhyRequest#by} names, or null
     * @param causes in the order in which they were committed, less those without an effect
     */
    public record Figure(
            String measure,
            @Nullable Object group,
            @Nullable BigDecimal before,
            @Nullable BigDecimal after,
            BigDecimal unexplained,
            List<Cause> causes) {
        /** Returns its name for a reader: the measure, and any group. */
        public String name() {
            return group == null ? measure : measure + " for " + ValueText.text(group);
        }

        /** Writes one of its amounts with thousands' separators, and with as many decimals as the others. */
        public String format(@Nullable BigDecimal amount) {
            int scale = Stream.concat(
                            Stream.of(before, after, unexplained),
                            causes.stream().map(Cause::effect))
                    .filter(Objects::nonNull)
                    .mapToInt(number -> requireNonNull(number).scale())
                    .max()
                    .orElse(0);
            return amount == null ? "NULL" : String.format(Locale.ROOT, "%,." + (scale == 1 ? 2 : scale) + "f", amount);
        }

        /** As {@link #format}, with a sign. */
        public String signed(BigDecimal effect) {
            return (effect.signum() > 0 ? "+" : "") + format(effect);
        }

        /** Returns whether there is anything to tell of it. */
        public boolean hasMoved() {
            return !causes.isEmpty() || unexplained.signum() != 0;
        }
    }

    /**
     * @param kind {@code arrived}, {@code corrected}, {@code withdrawn}, {@code edited} or {@code changed}
     * @param table where it happened
     * @param file a landing file, or the file of the project that was edited
     * @param detail what the other fields do not say, such as {@code 31 files} or {@code macro net}
     * @param evidence null unless {@link WhyRequest#rows} asks for it
     */
    public record Cause(
            String kind,
            String table,
            @Nullable String slice,
            @Nullable String file,
            BigDecimal effect,
            @Nullable String detail,
            @Nullable Evidence evidence) {
        /** Returns its name for a reader: the file, or else the table, with any detail. */
        public String name() {
            String place = file == null || (file.equals(Project.FILE) && detail == null)
                    ? table + (slice == null ? "" : " " + slice)
                    : file;
            return detail == null ? place : place + " (" + detail + ")";
        }
    }

    /**
     * @param rows the first 200 source rows that differ, each with its {@code _change_type}
     * @param count how many differ in all
     * @param diff an edit in the unified format, or null
     */
    public record Evidence(
            List<Map<String, @Nullable Object>> rows,
            long count,
            @Nullable String diff) {}

    static Explanation of(Answer answer) {
        return new Explanation(
                answer.table().toString(),
                labels(answer.counted().slices()),
                answer.counted().where().orElse(null),
                labels(answer.counted().leftOut()),
                answer.since(),
                answer.until(),
                answer.figures().stream()
                        .map(bridge -> new Figure(
                                bridge.measure(),
                                bridge.group().orElse(null),
                                bridge.before().map(Explanation::plain).orElse(null),
                                bridge.after().map(Explanation::plain).orElse(null),
                                plain(bridge.unexplained()),
                                bridge.effects().stream()
                                        .map(Explanation::cause)
                                        .toList()))
                        .toList(),
                answer.warnings());
    }

    private static List<String> labels(List<Slice> slices) {
        return slices.stream()
                .filter(slice -> !slice.isWhole())
                .map(Slice::toString)
                .toList();
    }

    /** Returns the table's name, with the slices that count. */
    public String subject() {
        return slices.isEmpty() ? table : table + " " + Slices.fold(slices);
    }

    /** Leaves out the zeros after the point that a double's rounding has left. */
    private static BigDecimal plain(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
    }

    private static Cause cause(Answer.Effect effect) {
        Answer.Reason reason = effect.reason();
        return new Cause(
                Words.of(reason.kind()),
                reason.table().toString(),
                reason.slice().label(),
                reason.file().orElse(null),
                plain(effect.amount()),
                reason.detail().isEmpty() ? null : reason.detail(),
                reason.evidence()
                        .map(own ->
                                new Evidence(own.rows(), own.count(), own.diff().isEmpty() ? null : own.diff()))
                        .orElse(null));
    }
}
