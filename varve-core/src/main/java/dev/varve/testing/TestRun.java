package dev.varve.testing;

import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.Services;
import dev.varve.catalog.Workspace;
import dev.varve.project.Model;
import dev.varve.project.TestCase;
import dev.varve.project.TestProject;
import dev.varve.run.RunSpec;
import dev.varve.run.Runner;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunLog;
import dev.varve.schema.Schema;
import dev.varve.schema.TableName;
import dev.varve.storage.Scratch;
import dev.varve.text.Words;
import dev.varve.verify.Verifier;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;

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
        this.lakehouse = Lakehouse.of(tables.at(root, known), services, warning -> {});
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
        GivenTables given = new GivenTables(lakehouse, test, known);
        step.given().forEach((table, slices) -> {
            if (tables.needed().contains(table)) {
                given.give(table, slices, number);
            }
        });
        RunLog runLog = new RunLog();
        if (!selectors.isEmpty()) {
            Runner.run(
                    lakehouse,
                    RunSpec.EVERYTHING.selecting(selectors).on(date).atATime(1),
                    runLog,
                    ProgressListener.NONE);
        }
        List<String> faults = failures(step, runLog.entries(RunLog.Outcome.FAILED));
        if (faults.isEmpty()) {
            faults = differences(step, lakehouse.on(Optional.of(date)).read());
            if (!faults.isEmpty()) {
                faults.addAll(blocked(runLog));
            }
        }
        return faults;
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

    private static List<String> differences(TestCase.Step step, Workspace workspace) {
        List<String> faults = new ArrayList<>();
        try (Scratch scratch = Scratch.temporary()) {
            step.expect().forEach((table, slices) -> {
                boolean isView = workspace.project().definitions().get(table) instanceof Model model && model.isView();
                if (isView || workspace.catalog().snapshot(table).exists()) {
                    workspace.work(
                            scratch,
                            context -> faults.addAll(slices.stream()
                                    .flatMap(rows ->
                                            new ExpectedRows(workspace, context, table).difference(rows).stream())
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
