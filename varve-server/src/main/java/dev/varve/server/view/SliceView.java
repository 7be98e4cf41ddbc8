package dev.varve.server.view;

import dev.varve.ProjectInfo;
import dev.varve.SliceInfo;
import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.server.run.RunBody;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One slice as it is today.
 *
 * @param state empty if the table has no such slice
 * @param problems its own failure, or those that block it
 * @param before the stored slice to compare it with
 */
public record SliceView(
        TableView table,
        Slice slice,
        Optional<State> state,
        List<Problem> problems,
        Optional<SliceInfo> receipt,
        Optional<Slice> before) {
    /** How a reason names the failure behind it, however far upstream: by a table, and perhaps one of its slices. */
    private static final Pattern CAUSE =
            Pattern.compile("(?:an earlier slice of )?(\\S+)(?: (\\S+))? (?:failed|is held back)");

    public static SliceView of(TableView table, Slice slice, Map<String, Status.Table> all, Varve varve) {
        NavigableMap<Slice, SliceInfo> receipts = table.receipts(varve);
        Optional<SliceInfo> receipt = Optional.ofNullable(receipts.get(slice));
        return new SliceView(
                table,
                slice,
                Optional.ofNullable(table.slices().get(slice)).or(() -> receipt.map(any -> State.FRESH)),
                problems(table.status(), slice, all),
                receipt,
                receipt.map(any -> receipts.lowerKey(slice)).filter(other -> !other.isWhole()));
    }

    private static List<Problem> problems(Status.Table table, Slice slice, Map<String, Status.Table> all) {
        Stream<Problem> own = Problem.failures(table).stream().flatMap(problem -> problem.within(slice::equals));
        Matcher cause = CAUSE.matcher(table.reasons().getOrDefault(slice.toString(), ""));
        if (!cause.matches()) {
            return own.toList();
        }
        Predicate<Slice> named =
                failed -> cause.group(2) == null || failed.toString().equals(cause.group(2));
        return Stream.concat(
                        own,
                        Stream.ofNullable(all.get(cause.group(1)))
                                .flatMap(upstream -> Problem.failures(upstream).stream())
                                .flatMap(problem -> problem.within(named)))
                .distinct()
                .toList();
    }

    /** Returns the table's slice before this one, in whatever state. */
    public Optional<Slice> previous() {
        return Optional.ofNullable(table.slices().lowerKey(slice)).filter(other -> !other.isWhole());
    }

    public Optional<Slice> next() {
        return Optional.ofNullable(table.slices().higherKey(slice)).filter(any -> !slice.isWhole());
    }

    public boolean isClosed() {
        return table.status().closed().contains(slice.toString()) || state.equals(Optional.of(State.PENDING));
    }

    /** Returns why it is stale, blocked or pending. */
    public Optional<String> reason() {
        return Optional.ofNullable(table.status().reasons().get(slice.toString()));
    }

    /** Returns the query of its rows. Those of an scd2 are the ones that were valid in it. */
    public String query() {
        String all = "select * from " + Sql.name(TableName.parse(table.name()));
        if (slice.isWhole()) {
            return all;
        }
        return all
                + (table.status().kind().equals("scd2")
                                ? " where _valid_from <= %1$s and (_valid_to is null or _valid_to > %1$s)"
                                : " where _slice = %s")
                        .formatted(table.literal(slice));
    }

    public long rejected() {
        return table.status().rejected().getOrDefault(slice.toString(), 0L);
    }

    /**
     * Returns the run behind the Rebuild button. A slice that needs work is run with its inputs. A delivery is run with its readers and all of
     * their inputs, since another source may have a file waiting. Any other slice is forced, alone.
     */
    public RunBody rebuild(ProjectInfo project) {
        Optional<String> only = Optional.ofNullable(slice.label());
        if (state.filter(now -> now.needsWork() || now == State.MISSING).isEmpty()) {
            return RunBody.selecting(List.of(table.name())).with("slice", only).forced(true);
        }
        if (!table.isSource()) {
            return RunBody.selecting(List.of("+" + table.name())).with("slice", only);
        }
        return RunBody.selecting(project.select(List.of(table.name() + "+")).stream()
                .filter(reader -> project.select(List.of(reader + "+")).size() == 1)
                .map(last -> "+" + last)
                .toList());
    }
}
