package dev.varve;

import dev.varve.command.environment.Environment;
import dev.varve.command.environment.EnvironmentLake;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.Runs;
import dev.varve.project.Project;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * How the calls of one {@link Varve} find their project and their lake.
 *
 * @param fixed the project to keep to; without it, each call reads the files anew
 * @param environment empty in production
 */
record OpenProject(
        Path root, Services services, Optional<Project> fixed, Progress progress, Optional<String> environment) {
    OpenProject reportingTo(Progress listener) {
        return new OpenProject(root, services, fixed, listener, environment);
    }

    OpenProject in(String name) {
        return new OpenProject(root, services, fixed, progress, Optional.of(name));
    }

    OpenProject keepingTo(Project project) {
        return new OpenProject(root, services, Optional.of(project), progress, environment);
    }

    OpenProject asDefinedIn(String name) {
        return keepingTo(ask(workspace -> Environment.existing(name, workspace.project(), services)
                        .definitions(workspace.projectHistory())
                        .map(own -> services.read(own, workspace.project()))
                        .orElse(workspace.project())))
                .in(name);
    }

    Project read() {
        return fixed.orElseGet(() -> services.read(services.files(root), Set.of()));
    }

    Lakehouse lakehouse() {
        return lakehouse(progress::warning);
    }

    Lakehouse lakehouse(Consumer<String> warnings) {
        return lakehouse(read(), warnings);
    }

    Lakehouse withoutCluster() {
        return lakehouse(read().withoutCluster(), progress::warning);
    }

    Lakehouse lakehouse(Project project, Consumer<String> warnings) {
        ProductionLake lake = ProductionLake.of(project, services, warnings);
        return environment
                .<Lakehouse>map(name -> new EnvironmentLake(lake, Environment.of(name, project, services)))
                .orElse(lake);
    }

    <T> T ask(Function<Workspace, T> question) {
        return with(lakehouse -> question.apply(lakehouse.inspect()));
    }

    /** Does some work, and then warns of the mistakes in the project that it has not met. */
    <T> T with(Function<Lakehouse, T> work) {
        return VarveException.translating(() -> {
            Lakehouse lakehouse = lakehouse();
            T result = work.apply(lakehouse);
            lakehouse.project().unread().warnings().forEach(progress::warning);
            return result;
        });
    }

    RunReport report(BiConsumer<Lakehouse, RunLog> work) {
        RunLog runLog = new RunLog();
        return VarveException.translating(() -> {
            work.accept(lakehouse(runLog::warn), runLog);
            return RunReport.of(runLog);
        });
    }

    RunReport run(RunRequest request) {
        ProgressAdapter listener = new ProgressAdapter(progress);
        if (fixed.isPresent() || environment.isPresent()) {
            return report((lakehouse, runLog) -> Runs.run(lakehouse, request.spec(), runLog, listener));
        }
        RunLog runLog = new RunLog();
        return VarveException.translating(() -> {
            Runs.run(services.files(root), services, request.spec(), runLog, listener);
            return RunReport.of(runLog);
        });
    }
}
