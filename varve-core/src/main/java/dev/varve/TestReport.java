package dev.varve;

import dev.varve.command.testing.TestRunner;
import java.util.List;

/**
 * What {@link Varve#test} has found.
 *
 * @param ok whether all tests passed
 */
public record TestReport(boolean ok, List<Result> tests) {
    /** @param message empty for a test that passed. Otherwise it has several lines, with the rows that differ */
    public record Result(String name, boolean ok, String message) {}

    static TestReport of(List<TestRunner.Outcome> outcomes) {
        List<Result> tests = outcomes.stream()
                .map(outcome -> new Result(
                        outcome.name(),
                        outcome.failure().isEmpty(),
                        outcome.failure().orElse("")))
                .toList();
        return new TestReport(tests.stream().allMatch(Result::ok), tests);
    }
}
