package dev.varve.command.testing;

import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.command.verify.Verifier;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runs;
import dev.varve.project.Source;
import dev.varve.project.TestCase;
import dev.varve.project.TestProject;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plays one test's steps in a lake of its own, through the same intake, planner and engine as any run. */
final class TestRun {
    private final TestCase test;
    private final TestProject tables;
    private final Lakehouse lakehouse;
    private final Function<TableName, Optional<Schema>> known;
    private final List<String> selectors;

    /** @param known the columns that each table has outside the test */
    TestRun(
            TestCase test,
            TestProject tables,
            Path root,
            Services services,
            Function<TableName, Optional<Schema>> known) {
        this.test = test;
        this.tables = tables;
        this.known = known;
        this.lakehouse = ProductionLake.of(tables.at(root, known), services, warning -> {});
        this.selectors = tables.needed().stream()
                .filter(tables::isRun)
                .map(TableName::toString)
                .toList();
    }

    /** Returns why the test fails, if it does. It ends at the first step that fails. */
    Optional<String> play() {
        LocalDate date = defaultDate();
        List<TestCase.Step> steps = test.steps();
        for (int i = 0; i < steps.size(); i++) {
            TestCase.Step step = steps.get(i);
            date = step.date().orElse(date);
            List<String> faults = play(step, i + 1, date);
            if (!faults.isEmpty()) {
                return Optional.of(
                        (steps.size() == 1 ? "" : "In step %s:\n".formatted(i + 1)) + String.join("\n", faults));
            }
        }
        return steps.get(steps.size() - 1).fails().isEmpty() ? breachOfTheLaw(date) : Optional.empty();
    }

    /** Returns today, or the newest given slice if that is later, so that no delivery has to wait. */
    private LocalDate defaultDate() {
        return test.given().stream()
                .flatMap(test::given)
                .map(TestCase.Rows::slice)
                .filter(slice -> !slice.isWhole())
                .map(slice -> LocalDate.ofInstant(
                        slice.end(lakehouse.project().zone()).minusNanos(1),
                        lakehouse.project().zone()))
                .reduce(lakehouse.read().today(), BinaryOperator.maxBy(Comparator.naturalOrder()));
    }

    private List<String> play(TestCase.Step step, int number, LocalDate date) {
        GivenTables given = new GivenTables(lakehouse, test, tables, known);
        step.given().forEach((table, slices) -> {
            if (tables.needed().contains(table)) {
                given.give(table, slices, number);
            }
        });
        RunLog runLog = new RunLog();
        if (!selectors.isEmpty()) {
            Runs.run(
                    lakehouse,
                    RunSpec.EVERYTHING.selecting(selectors).on(date).atATime(1),
                    runLog,
                    ProgressListener.NONE);
        }
        List<String> faults = misspeltColumns(step);
        faults.addAll(failures(step, runLog.entries(RunLog.Outcome.FAILED)));
        if (faults.isEmpty()) {
            faults = differences(step, lakehouse.on(Optional.of(date)).read());
            if (!faults.isEmpty()) {
                faults.addAll(blocked(runLog));
            }
        }
        return faults;
    }

    /** A source takes any new column, so a misspelt one would leave the real one null. One that a query names is taken to be meant. */
    private List<String> misspeltColumns(TestCase.Step step) {
        List<String> faults = new ArrayList<>();
        step.given().forEach((table, slices) -> {
            if (lakehouse.project().definitions().get(table) instanceof Source source) {
                Schema real = known.apply(table).orElse(Schema.EMPTY);
                Set<String> given = Stream.concat(
                                lakehouse.read().catalog().snapshot(table).schema().data().names().stream()
                                        .filter(name -> !real.has(name)),
                                slices.stream()
                                        .flatMap(rows -> rows.listed().stream())
                                        .flatMap(JsonNode::propertyStream)
                                        .map(cell -> source.intake().columnFor(cell.getKey())))
                        .collect(toCollection(TreeSet::new));
                for (String column : given) {
                    String meant = Words.suggest(
                            column, real.filter(name -> !given.contains(name)).names());
                    if (!real.has(column) && !meant.isEmpty() && !isUsed(source, column)) {
                        faults.add("%s: %s has no column %s, and nothing uses one.%s"
                                .formatted(slices.get(0).place(), table, column, meant));
                    }
                }
            }
        });
        return faults;
    }

    private boolean isUsed(Source source, String column) {
        return (column.equals("op") && source.rules().deleteWhen().isPresent())
                || source.intake().columns().stream()
                        .anyMatch(declared -> declared.name().equals(column))
                || lakehouse.project().models().stream()
                        .anyMatch(model -> model.query().names().contains(column))
                || test.steps().stream()
                        .flatMap(step -> step.expect().values().stream())
                        .flatMap(List::stream)
                        .flatMap(rows -> rows.listed().stream())
                        .anyMatch(row -> row.has(column));
    }

    private static List<String> failures(TestCase.Step step, List<RunLog.Entry> failed) {
        List<String> faults = new ArrayList<>();
        Set<String> messages = new HashSet<>();
        failed.stream()
                .filter(entry -> !step.fails().containsKey(entry.table())
                        || !entry.text().contains(step.fails().get(entry.table())))
                .filter(entry -> messages.add(entry.table() + entry.text()))
                .forEach(entry -> faults.add("%s failed%s: %s"
                        .formatted(
                                entry.slice().in(entry.table()),
                                step.fails().containsKey(entry.table())
                                        ? ", but not with "
                                                + Words.quote(step.fails().get(entry.table()))
                                        : "",
                                entry.text())));
        step.fails().keySet().stream()
                .filter(table ->
                        failed.stream().noneMatch(entry -> entry.table().equals(table)))
                .forEach(table -> faults.add("%s: %s should have failed, and did not.".formatted(step.place(), table)));
        return faults;
    }

    /** No rows are what any mistyped date has, so it must lie among the table's slices, or be one that the test gives. */
    private List<String> strayDates(List<TestCase.Rows> expected, TableSnapshot table) {
        NavigableSet<Slice> slices = new TreeSet<>(table.state().slices());
        test.given().stream()
                .flatMap(test::given)
                .map(TestCase.Rows::slice)
                .filter(slice -> !slice.isWhole())
                .forEach(slices::add);
        return expected.stream()
                .filter(rows -> !rows.slice().isWhole()
                        && rows.listed().isEmpty()
                        && rows.text().isEmpty())
                .filter(rows -> slices.floor(rows.slice()) == null || slices.ceiling(rows.slice()) == null)
                .map(rows -> "%s: %s has no slice near %s. Check the date."
                        .formatted(rows.place(), table.name(), rows.slice()))
                .toList();
    }

    private List<String> differences(TestCase.Step step, Workspace workspace) {
        List<String> faults = new ArrayList<>();
        try (Scratch scratch = Scratch.temporary()) {
            step.expect().forEach((table, slices) -> {
                boolean isView = workspace.project().isView(table);
                if (isView || workspace.catalog().snapshot(table).exists()) {
                    if (!isView && step.fails().isEmpty()) {
                        faults.addAll(strayDates(slices, workspace.catalog().snapshot(table)));
                    }
                    workspace
                            .engines()
                            .work(
                                    scratch,
                                    context -> faults.addAll(slices.stream()
                                            .flatMap(rows -> new ExpectedRows(workspace, context, table)
                                                    .difference(rows).stream())
                                            .toList()));
                } else if (step.fails().isEmpty()
                        || slices.stream()
                                .anyMatch(rows ->
                                        !rows.listed().isEmpty() || rows.text().isPresent())) {
                    faults.add("%s: %s was not built.".formatted(slices.get(0).place(), table));
                }
            });
        }
        return faults;
    }

    private static List<String> blocked(RunLog runLog) {
        return runLog.entries(RunLog.Outcome.BLOCKED).stream()
                .map(RunLog.Entry::text)
                .distinct()
                .map(why -> "The run was blocked: %s.%s"
                        .formatted(why, why.endsWith("nothing yet") ? " Give it rows, or an empty list." : ""))
                .toList();
    }

    private Optional<String> breachOfTheLaw(LocalDate date) {
        if (selectors.isEmpty()) {
            return Optional.empty();
        }
        return Verifier.verify(lakehouse.on(Optional.of(date)).read(), selectors, date, ProgressListener.NONE)
                .differences()
                .stream()
                .findFirst()
                .map(difference ->
                        "The rows are as expected, but a run from scratch would leave others. In %s, %s. Look for a query that asks the clock or a random source, or for a merge whose rows depend on other keys."
                                .formatted(difference.slice().in(difference.table()), difference.detail()));
    }
}
