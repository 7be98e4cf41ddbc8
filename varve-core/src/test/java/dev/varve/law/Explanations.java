package dev.varve.law;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.varve.ColumnInfo;
import dev.varve.Explanation;
import dev.varve.InvalidRequestException;
import dev.varve.QueryResult;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Status;
import dev.varve.VarveException;
import dev.varve.WhyRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;

/** Judges what {@code why} says: by SQL over the stored versions, and by a twin project to which one cause happens at a time. */
final class Explanations {
    private static final Offset<Double> ROUNDING = within(1e-9);
    private static final String ROWS = "count(*)";

    private Explanations() {}

    /** Whatever has happened, each figure leads from the one stored version to the other, and nothing is left over. */
    static void checkSums(World world, List<List<Step>> sequels) {
        List<String> tags = new ArrayList<>();
        for (List<Step> sequel : sequels) {
            tags.add(tag(world, "tag_" + tags.size()));
            sequel.forEach(world::take);
        }
        tags.add(tag(world, "last"));
        List<String> files = world.story().lakeFiles();
        world.clearFiles();
        for (String table : stored(world)) {
            for (int until = 1; until < tags.size(); until++) {
                checkSum(world, table, tags.get(0), tags.get(until));
            }
        }
        assertThat(world.story().lakeFiles()).isEqualTo(files);
    }

    private static void checkSum(World world, String table, String since, String until) {
        Optional<List<String>> then = columns(world, table, since);
        Optional<List<String>> now = columns(world, table, until);
        if (then.isEmpty()
                || now.isEmpty()
                || then.get().contains("_slice") != now.get().contains("_slice")) {
            return;
        }
        Explanation answer;
        try {
            answer = world.story()
                    .varve()
                    .why(allRows(table, then.get()).since(since).until(until));
        } catch (InvalidRequestException e) {
            assertThat(e).hasMessageFindingMatch("has no slice");
            return;
        }
        for (Explanation.Figure figure : answer.figures()) {
            String story = answer + " for " + figure.measure();
            assertThat(figure.unexplained()).as(story).isZero();
            assertThat(effects(figure).stream().mapToDouble(effect -> effect).sum())
                    .as(story)
                    .isCloseTo(
                            figure(world, table, figure.measure(), until)
                                    - figure(world, table, figure.measure(), since),
                            ROUNDING);
            assertThat(figure.before() == null ? 0 : figure.before().doubleValue())
                    .as(story)
                    .isCloseTo(figure(world, table, figure.measure(), since), ROUNDING);
        }
    }

    /**
     * Each effect is by how much a run moves the figure after that cause alone has been added.
     *
     * @param causes each of another file or model
     */
    static void checkEffects(History history, List<Step> causes) {
        try (World atOnce = new World(history);
                World inTurn = new World(history)) {
            Set<String> unfinished = new HashSet<>(settle(inTurn));
            settle(atOnce);
            Stream.of(atOnce, inTurn).forEach(world -> tag(world, "start"));
            List<String> states = new ArrayList<>(List.of("start"));
            for (Step cause : causes) {
                if (cause instanceof Step.Edit edit && hidesAnEditOfAGlobal(edit, inTurn, causes)) {
                    unfinished.add(edit.table());
                }
                atOnce.take(cause);
                inTurn.take(cause);
                unfinished.addAll(settle(inTurn));
                states.add(tag(inTurn, "after_" + states.size()));
            }
            settle(atOnce);
            // A table that a run cannot finish keeps its rows, and so does not show what the cause would do.
            Set<String> held = inTurn.withReaders(unfinished);
            for (String table : stored(inTurn)) {
                if (!held.contains(World.shortName(table))) {
                    checkEffects(inTurn, table, inTurn, states);
                    if (isInOrderOfOneRun(causes)) {
                        checkEffects(atOnce, table, inTurn, states);
                    }
                }
            }
        }
    }

    private static void checkEffects(World asked, String table, World judge, List<String> states) {
        Optional<List<String>> columns = columns(judge, table, states.get(0));
        if (columns.isEmpty() || judge.story().count(table) == 0) {
            return;
        }
        Explanation answer =
                asked.story().varve().why(allRows(table, columns.get()).since(states.get(0)));
        for (Explanation.Figure figure : answer.figures()) {
            List<Double> levels = states.stream()
                    .map(state -> figure(judge, table, figure.measure(), state))
                    .toList();
            assertThat(effects(figure))
                    .as("%s for %s", answer, figure.measure())
                    .isEqualTo(IntStream.range(1, levels.size())
                            .mapToObj(at -> levels.get(at) - levels.get(at - 1))
                            .filter(move -> move != 0)
                            .toList());
        }
    }

    /** A variable or a macro that a query names on only one side is no cause of its own, but part of that query's edit. */
    private static boolean hidesAnEditOfAGlobal(Step.Edit edit, World world, List<Step> causes) {
        return edit.setting().equals("expression")
                && (edit.value() + world.setting(edit.table(), "expression")).matches(".*(\\$shift|scaled\\().*")
                && causes.stream()
                        .anyMatch(cause -> cause instanceof Step.Edit other
                                && other.setting().matches("shift|factor"));
    }

    /** Within one run, data comes before edits, and then names decide. */
    static final Comparator<Step> ORDER_OF_ONE_RUN = Comparator.comparing(
            step -> step instanceof Step.Deliver file ? "1" + file.file() : "2" + ((Step.Edit) step).table());

    private static boolean isInOrderOfOneRun(List<Step> causes) {
        return causes.equals(causes.stream().sorted(ORDER_OF_ONE_RUN).toList())
                && causes.stream()
                        .allMatch(step -> !(step instanceof Step.Edit edit)
                                || edit.setting().equals("expression"));
    }

    private static Set<String> settle(World world) {
        return LawTest.unfinished(world.run(RunRequest.all().allowLoss()));
    }

    private static String tag(World world, String name) {
        return world.story().varve().upkeep().tag(name).name();
    }

    private static List<String> stored(World world) {
        return world.story().varve().status().tables().stream()
                .filter(table -> table.version() != null && !table.kind().equals("view"))
                .map(Status.Table::table)
                .toList();
    }

    private static WhyRequest allRows(String table, List<String> columns) {
        return columns.contains("_slice") ? WhyRequest.of(table).from("2017-01").to("2023-12") : WhyRequest.of(table);
    }

    private static List<Double> effects(Explanation.Figure figure) {
        return figure.causes().stream()
                .map(cause -> cause.effect().doubleValue())
                .toList();
    }

    /** Empty if the table came later. */
    private static Optional<List<String>> columns(World world, String table, String tag) {
        try (QueryResult result = world.story()
                .varve()
                .sql(SqlRequest.of("select * from " + table + " limit 0").at(tag))) {
            return Optional.of(result.columns().stream().map(ColumnInfo::name).toList());
        } catch (VarveException e) {
            return Optional.empty();
        }
    }

    private static double figure(World world, String table, String measure, String tag) {
        boolean isThere = measure.equals(ROWS)
                || columns(world, table, tag).orElseThrow().contains(measure.replaceAll("sum\\(|\\)", ""));
        String query = "select coalesce(%s, 0) from %s".formatted(isThere ? measure : "max(0)", table);
        return Double.parseDouble(
                world.story().rows(SqlRequest.of(query).at(tag)).get(0));
    }
}
