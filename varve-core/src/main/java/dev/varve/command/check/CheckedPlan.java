package dev.varve.command.check;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.Plans;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.project.Model;
import dev.varve.shared.schema.TableName;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A plan in which the models that cannot be bound have failed, and have blocked their readers. */
public final class CheckedPlan {
    private CheckedPlan() {}

    /** Only the models that have something to build, or that wait, are bound. A plan with nothing to do therefore starts no engine for it. */
    public static RunLog plan(Workspace workspace, RunSpec spec) {
        RunLog first = new RunLog();
        Plans.planNews(workspace, spec, first, Map.of());
        Set<TableName> due = Stream.of(RunLog.Outcome.BUILT, RunLog.Outcome.BLOCKED)
                .flatMap(outcome -> first.entries(outcome).stream())
                .map(RunLog.Entry::table)
                .filter(table -> workspace.project().definitions().get(table) instanceof Model)
                .collect(toSet());
        Map<TableName, String> broken = Map.of();
        if (!due.isEmpty()) {
            try (ProjectChecker checker = new ProjectChecker(workspace)) {
                broken = checker.check(due).broken();
            }
        }
        if (broken.isEmpty()) {
            return first;
        }
        RunLog second = new RunLog();
        Plans.planNews(workspace, spec, second, broken);
        return second;
    }
}
