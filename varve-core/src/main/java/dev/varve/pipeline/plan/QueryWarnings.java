package dev.varve.pipeline.plan;

import dev.varve.project.Model;
import dev.varve.project.ReadWindow;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the queries that run, and most likely do not give what their authors expect.
 *
 * @param columns gives those of each input
 */
public record QueryWarnings(ResolvedModel resolved, Function<TableName, Schema> columns) {
    private static final Pattern KIND_IN_A_COMMENT =
            Pattern.compile("(?im)^\\s*--+\\s*kind\\s*:\\s*(snapshot|interval|scd2|merge|append|view)\\b");
    private static final Pattern EARLIER_SLICES =
            Pattern.compile("(?i)\\b_slice (>|> =|between) \\$(slice|start|end) -");

    public List<String> all() {
        return Stream.of(
                        ofFineWindows(),
                        ofVolatileCalls().stream(),
                        ofVolatileCode().stream(),
                        ofKindInAComment().stream(),
                        ofEarlierSlices().stream(),
                        ofNoEvents().stream(),
                        ofHistories(),
                        new SqlLint(resolved, columns).all())
                .flatMap(some -> some)
                .toList();
    }

    /** Returns whether {@link #ofOutput} can find anything, since the columns cost a query. */
    public boolean needsOutput() {
        return !selectedSystemColumns().isEmpty()
                || !model().rules().columnDescriptions().isEmpty();
    }

    /** Warns of system columns that the query selects and the output loses, and of descriptions that have no column. */
    public List<String> ofOutput(Schema output) {
        List<String> warnings = new ArrayList<>();
        List<String> lost = selectedSystemColumns().stream().filter(output::has).toList();
        if (!lost.isEmpty()) {
            warnings.add(
                    "%s selects %s, which its output loses, as it does every system column. To store one, give it a name of your own: %s as %s."
                            .formatted(model().name(), Words.list(lost), lost.get(0), "input" + lost.get(0)));
        }
        model().rules().columnDescriptions().keySet().stream()
                .filter(column -> !output.has(column) && !SystemColumns.includes(column) && !Scd2Sql.isValidity(column))
                .forEach(column -> warnings.add("%s describes the column %s, which its query does not give.%s"
                        .formatted(model().name(), column, Words.suggest(column, output.names()))));
        return warnings;
    }

    /** A column that a setting uses, as in {@code order_by: _slice}, is left out. */
    private List<String> selectedSystemColumns() {
        Set<String> used = new HashSet<>(model().rules().orderBy());
        model().options().timeColumn().ifPresent(used::add);
        model().rules()
                .deleteWhen()
                .ifPresent(condition -> used.addAll(new SqlText(condition, model().dialect()).names()));
        return resolved.queries()
                .flatMap(query -> query.query().sql().selectedNames().stream())
                .filter(name -> SystemColumns.includes(name) && !used.contains(name))
                .distinct()
                .sorted()
                .toList();
    }

    private Model model() {
        return resolved.model();
    }

    private SqlText sql() {
        return model().query().sql();
    }

    private Stream<String> ofFineWindows() {
        return model().reads().read().entrySet().stream()
                .flatMap(entry -> entry.getValue() instanceof ReadWindow.Back back
                        ? back
                                .length()
                                .filter(length -> length.isTooFineFor(model().grain()))
                                .map(length -> "%s, read of %s: %s"
                                        .formatted(model().name(), entry.getKey(), length.explainTooFine()))
                                .stream()
                        : Stream.empty());
    }

    private Optional<String> ofVolatileCalls() {
        Set<String> calls = VolatileFunctions.in(resolved.recipe());
        return calls.isEmpty()
                ? Optional.empty()
                : Optional.of("%s uses %s, so its rows depend on when it is built, and nothing makes them stale. %s"
                        .formatted(
                                model().name(),
                                Words.list(calls),
                                model().grain() == Grain.WHOLE
                                        ? "For the run's date, use $today. For a figure as of each day, use kind: snapshot and $slice."
                                        : "For the slice's own date, use $slice or $end, and for the run's, $today."));
    }

    private Optional<String> ofVolatileCode() {
        return model().query()
                .python()
                .map(VolatileFunctions::in)
                .filter(calls -> !calls.isEmpty())
                .map(calls ->
                        "%s calls %s. If its rows depend on that, nothing makes them stale. For the slice's own date, use context.slice, and for the run's, context.today."
                                .formatted(model().name(), Words.list(calls)));
    }

    private Optional<String> ofKindInAComment() {
        return KIND_IN_A_COMMENT
                .matcher(sql().text())
                .results()
                .findFirst()
                .filter(found ->
                        model().grain() == Grain.WHOLE && model().rules().key().isEmpty())
                .map(found ->
                        "%s is a table, since \"kind: %s\" stands in a comment. Settings go between /*--- and ---*/."
                                .formatted(model().name(), found.group(1)));
    }

    private Optional<String> ofEarlierSlices() {
        return model().reads().read().isEmpty()
                        && EARLIER_SLICES.matcher(sql().normalized()).find()
                        && resolved.queriedInputs().stream()
                                .noneMatch(input ->
                                        input.hasEvents() && !resolved.kind().goesByEventTime())
                ? Optional.of(model().name()
                        + " filters on earlier slices, which it does not see. Show them to it with read: {INPUT: 7d}.")
                : Optional.empty();
    }

    private Optional<String> ofNoEvents() {
        boolean narrows = !model().reads().read().isEmpty()
                || model().query()
                        .python()
                        .filter(code ->
                                Stream.of("slice", "start", "end").anyMatch(name -> code.has("context", ".", name)))
                        .isPresent()
                || model().options().timeColumn().isPresent()
                || resolved.queries().anyMatch(query -> query.query().sql().hasAny("$slice", "$start", "$end"));
        return resolved.kind().goesByEventTime()
                        && !narrows
                        && resolved.queriedInputs().stream().anyMatch(Input::isSliced)
                        && resolved.queriedInputs().stream().noneMatch(Input::hasEvents)
                ? Optional.of(
                        model().name()
                                + " is an interval, but none of its inputs has events, so each slice sees all rows up to its date. Set delivery: events on the source, or use read: {INPUT: {by: COLUMN}}.")
                : Optional.empty();
    }

    private Stream<String> ofHistories() {
        boolean heedless = model().grain() != Grain.WHOLE
                && !resolved.names().contains(Scd2Sql.FROM)
                && !resolved.names().contains(Scd2Sql.TO);
        return resolved.queriedInputs().stream()
                .map(Input::table)
                .filter(table -> heedless && columns.apply(table).has(Scd2Sql.FROM))
                .map(table ->
                        "%s sees every version of each row of %s. For those of its own day, add: _valid_from <= $slice and (_valid_to is null or $slice < _valid_to)."
                                .formatted(model().name(), table));
    }
}
