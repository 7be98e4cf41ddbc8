package dev.varve.command.testing;

import static java.util.stream.Collectors.toSet;

import dev.varve.command.check.ProjectChecker;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.TestCase;
import dev.varve.project.TestProject;
import dev.varve.project.TestReader;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Chooses a project's tests, and runs them side by side. Of the real lake, it reads only the tables' columns. */
public final class TestRunner {
    /** @param failure why it failed, if it did */
    public record Outcome(String name, Optional<String> failure) {}

    private TestRunner() {}

    /** @param names of tests, of their files, or of tables that they expect; none for all */
    public static List<Outcome> run(Lakehouse lakehouse, List<String> names, ProgressListener listener) {
        List<TestCase> tests = chosen(TestReader.read(lakehouse.project()), names);
        Map<TableName, Schema> known = knownColumns(lakehouse.read(), tests);
        ExecutorService threads =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        try {
            List<CompletableFuture<Outcome>> outcomes = tests.stream()
                    .map(test -> CompletableFuture.supplyAsync(
                            () -> new Outcome(
                                    test.name(),
                                    listener.wantsToStop()
                                            ? Optional.of("It was not run.")
                                            : play(test, lakehouse, known)),
                            threads))
                    .toList();
            return outcomes.stream().map(Futures::await).toList();
        } finally {
            threads.shutdown();
        }
    }

    private static List<TestCase> chosen(List<TestCase> all, List<String> names) {
        for (String name : names) {
            if (all.stream().noneMatch(test -> isNamed(test, name))) {
                throw new UserError("No test, file in tests/ or expected table is called %s.%s"
                        .formatted(
                                Words.quote(name),
                                Words.suggestOrList(
                                        name, all.stream().map(TestCase::name).toList())));
            }
        }
        return all.stream()
                .filter(test -> names.isEmpty() || names.stream().anyMatch(name -> isNamed(test, name)))
                .toList();
    }

    private static boolean isNamed(TestCase test, String name) {
        String file = test.place().file();
        return test.name().equalsIgnoreCase(name)
                || List.of(
                                file,
                                FilePattern.nameOf(file),
                                FilePattern.nameOf(file).replaceFirst("\\.\\w+$", ""))
                        .contains(name)
                || TableName.tryParse(name).filter(test.expected()::contains).isPresent();
    }

    /** Finds the columns that the tables have outside the tests, so that given rows get the real types, and may leave columns out. */
    private static Map<TableName, Schema> knownColumns(Workspace workspace, List<TestCase> tests) {
        Project project = workspace.project();
        Set<TableName> given =
                tests.stream().flatMap(test -> test.given().stream()).collect(toSet());
        Set<TableName> tables = new HashSet<>(given);
        // An optional source that is not given still needs its columns.
        project.models().forEach(model -> tables.addAll(model.reads().optional()));
        Map<TableName, Schema> known = new HashMap<>();
        try (ProjectChecker checker = new ProjectChecker(workspace)) {
            checker.checkWithInputs(given);
            tables.forEach(table -> checker.columns(table).ifPresent(columns -> known.put(table, columns)));
        }
        return known;
    }

    private static Optional<String> play(TestCase test, Lakehouse real, Map<TableName, Schema> known) {
        try (Scratch scratch = Scratch.temporary()) {
            Path root = scratch.newFile("test");
            try {
                return new TestRun(
                                test,
                                new TestProject(real.project(), test),
                                root,
                                real.services(),
                                table -> Optional.ofNullable(known.get(table)))
                        .play();
            } finally {
                real.services().forget(root);
            }
        } catch (Failure | UserError e) {
            return Optional.of(Failure.messageOf(e));
        }
    }
}
