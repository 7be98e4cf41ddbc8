package dev.varve;

import dev.varve.command.check.ProjectChecker;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Selectors;
import dev.varve.project.SourcesLock;
import dev.varve.shared.schema.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What {@link Varve#check} has found.
 *
 * @param ok whether there is no problem
 * @param unchecked the tables that read one which is broken, or whose columns are not known
 */
public record CheckReport(boolean ok, List<Problem> problems, List<String> unchecked, List<String> warnings) {
    /** @param file from the project's folder. It is a view's or a macro's if the cause lies there */
    public record Problem(String table, String file, int line, String message) {}

    /** @param save whether to write the lock file first */
    static CheckReport of(Workspace workspace, List<String> selectors, boolean save) {
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        try (ProjectChecker checker = new ProjectChecker(workspace)) {
            if (save) {
                workspace.project().requireWhole();
                SourcesLock.write(workspace.project().root(), checker.columnsToLock());
            }
            ProjectChecker.Result result = checker.checkWithInputs(selected);
            return new CheckReport(
                    result.problems().isEmpty(),
                    result.problems().stream()
                            .map(problem -> new Problem(
                                    problem.table().toString(),
                                    problem.place().file(),
                                    problem.place().line(),
                                    problem.message()))
                            .toList(),
                    result.unchecked().stream().map(TableName::toString).toList(),
                    Stream.of(
                                    result.warnings().stream(),
                                    workspace.project().unread().warnings().stream(),
                                    ProjectFiles.strays(workspace.project()).stream()
                                            .map(
                                                    file -> file
                                                            + " is not read. A model's file ends in .sql, or ends in .py and defines model, and has its settings in it."))
                            .flatMap(some -> some)
                            .toList());
        }
    }
}
