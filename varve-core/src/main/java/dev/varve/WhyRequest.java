package dev.varve;

import dev.varve.command.why.Question;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.BusinessCalendar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A question for {@link Varve#why}. Each method gives a new request, and leaves this one as it is.
 *
 * <pre>{@code
 * WhyRequest.of("gold.monthly").slice("2011-03").since("board-pack").measure("sum(revenue)")
 * }</pre>
 */
public final class WhyRequest {
    private final String table;
    private final List<Map.Entry<Field, String>> fields;

    private enum Field {
        FROM,
        TO,
        SINCE,
        UNTIL,
        MEASURE,
        WHERE,
        BY,
        CAUSE,
        OPTION
    }

    private WhyRequest(String table, List<Map.Entry<Field, String>> fields) {
        this.table = table;
        this.fields = fields;
    }

    public static WhyRequest of(String table) {
        return new WhyRequest(table, List.of());
    }

    private WhyRequest with(Field field, String value) {
        return new WhyRequest(
                table,
                Stream.concat(fields.stream(), Stream.of(Map.entry(field, value)))
                        .toList());
    }

    /** Counts only the rows of this slice, or of the slices within it. By default, those count that existed in the earlier state. */
    public WhyRequest slice(String slice) {
        return from(slice).to(slice);
    }

    public WhyRequest from(String slice) {
        return with(Field.FROM, slice);
    }

    public WhyRequest to(String slice) {
        return with(Field.TO, slice);
    }

    /** @param state a tag, a time, or a version such as {@code v3}. The default is just before the slices' last change */
    public WhyRequest since(String state) {
        return with(Field.SINCE, state);
    }

    /** @param state as for {@link #since}. The default is now */
    public WhyRequest until(String state) {
        return with(Field.UNTIL, state);
    }

    /** Adds an aggregate. Without any, each number outside the key is summed, and the rows are counted. */
    public WhyRequest measure(String aggregate) {
        return with(Field.MEASURE, aggregate);
    }

    /** Adds a condition that the rows must meet. */
    public WhyRequest where(String condition) {
        return with(Field.WHERE, condition);
    }

    /** Gives one answer for each value of a column. */
    public WhyRequest by(String column) {
        return with(Field.BY, column);
    }

    /** Lists a source's causes one by one, however many there are. */
    public WhyRequest cause(String source) {
        return with(Field.CAUSE, source);
    }

    /** Adds to each cause the source rows that changed, or the edit as a diff. */
    public WhyRequest rows() {
        return with(Field.OPTION, Question.Option.ROWS.name());
    }

    /** Compares what closed, frozen, pinned or stale slices hold with what a rebuild would give. */
    public WhyRequest pending() {
        return with(Field.OPTION, Question.Option.PENDING.name());
    }

    private Stream<String> all(Field field) {
        return fields.stream().filter(entry -> entry.getKey() == field).map(Map.Entry::getValue);
    }

    private Optional<String> last(Field field) {
        return all(field).reduce((earlier, later) -> later);
    }

    Question question(BusinessCalendar calendar) {
        return new Question(
                TableName.parse(table),
                last(Field.FROM).map(calendar::parse),
                last(Field.TO).map(calendar::parse),
                last(Field.SINCE),
                last(Field.UNTIL),
                all(Field.MEASURE).toList(),
                all(Field.WHERE).reduce((one, other) -> Sql.group(one) + " AND " + Sql.group(other)),
                last(Field.BY),
                all(Field.CAUSE).map(TableName::parse).collect(Collectors.toSet()),
                all(Field.OPTION).map(Question.Option::valueOf).collect(Collectors.toSet()));
    }
}
