package dev.varve.plan;

import dev.varve.model.Input;
import dev.varve.model.Inputs;
import dev.varve.model.ResolvedModel;
import dev.varve.model.Scd2Sql;
import dev.varve.project.Model;
import dev.varve.project.ModelReads;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the queries that run, and most likely do not give what their authors expect. */
record QueryWarnings(ResolvedModel resolved, Inputs inputs) {
    private static final Pattern KIND_IN_A_COMMENT =
            Pattern.compile("(?im)^\\s*--+\\s*kind\\s*:\\s*(snapshot|interval|scd2|merge|append|view)\\b");
    private static final Pattern EARLIER_SLICES =
            Pattern.compile("(?i)\\b_slice (>|> =|between) \\$(slice|start|end) -");
    private static final Pattern BY_POSITION =
            Pattern.compile("(?i)\\b(row_number \\( \\) over \\( \\)|positional join)");

    List<String> all() {
        return Stream.of(
                        ofFineWindows(),
                        ofVolatileCalls().stream(),
                        ofRowOrder().stream(),
                        ofKindInAComment().stream(),
                        ofEarlierSlices().stream(),
                        ofNoEvents().stream(),
                        ofHistories())
                .flatMap(some -> some)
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
                .flatMap(entry -> entry.getValue() instanceof ModelReads.Back back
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
                                        ? "For a figure as of each day, use kind: snapshot and $slice."
                                        : "For the slice's own date, use $slice or $end."));
    }

    private Optional<String> ofRowOrder() {
        return !resolved.inputs().isEmpty()
                        && resolved.queries()
                                .anyMatch(query -> BY_POSITION
                                        .matcher(query.query().sql().normalized())
                                        .find())
                ? Optional.of(
                        model().name()
                                + " goes by the order of its input's rows, which a table does not keep. For the order in a file, use _row.")
                : Optional.empty();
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
                        && resolved.inputs().stream()
                                .noneMatch(input ->
                                        input.hasEvents() && !resolved.kind().goesByEventTime())
                ? Optional.of(model().name()
                        + " filters on earlier slices, which it does not see. Show them to it with read: {INPUT: 7d}.")
                : Optional.empty();
    }

    private Optional<String> ofNoEvents() {
        boolean narrows = !model().reads().read().isEmpty()
                || model().options().timeColumn().isPresent()
                || resolved.queries()
                        .anyMatch(query -> !query.query().sql().parameters().isEmpty());
        return resolved.kind().goesByEventTime()
                        && !narrows
                        && resolved.inputs().stream().anyMatch(Input::isSliced)
                        && resolved.inputs().stream().noneMatch(Input::hasEvents)
                ? Optional.of(
                        model().name()
                                + " is an interval, but none of its inputs has events, so each slice sees all rows up to its date. Set delivery: events on the source, or use read: {INPUT: {by: COLUMN}}.")
                : Optional.empty();
    }

    private Stream<String> ofHistories() {
        boolean heedless = model().grain() != Grain.WHOLE
                && !resolved.names().contains(Scd2Sql.FROM)
                && !resolved.names().contains(Scd2Sql.TO);
        return inputs.timelines().stream()
                .filter(timeline -> heedless && timeline.schema().has(Scd2Sql.FROM))
                .map(timeline ->
                        "%s sees every version of each row of %s. For those of its own day, add: _valid_from <= $slice and (_valid_to is null or $slice < _valid_to)."
                                .formatted(model().name(), timeline.input().table()));
    }
}
