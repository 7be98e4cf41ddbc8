package dev.varve.command.why;

import dev.varve.lake.catalog.ProjectHistory;
import dev.varve.lake.table.Rename;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Definitions;
import dev.varve.project.Model;
import dev.varve.project.Project;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The project as it was when a version of a table was written. It has what no receipt does, such as a model's {@code start}. */
final class PastDefinitions {
    private final Workspace workspace;
    private final Map<TableVersion, Optional<Definitions>> texts = new HashMap<>();
    private final Map<Definitions, Project> projects = new HashMap<>();

    PastDefinitions(Workspace workspace) {
        this.workspace = workspace;
    }

    Project today() {
        return workspace.project();
    }

    /** It is empty for a time before the lake recorded any. */
    Optional<Definitions> of(TableVersion version) {
        ProjectHistory history = workspace.projectHistory();
        return texts.computeIfAbsent(
                version,
                any -> version.isForeseen()
                                || (!workspace
                                                .catalog()
                                                .isInProduction(
                                                        version.name(),
                                                        version.state().version())
                                        && !version.moment().catalog().isProduction())
                        ? Optional.of(today().text())
                        : version.moment()
                                .times()
                                .commitOf(version.name(), version.state().version())
                                .flatMap(history::at)
                                .flatMap(history::read));
    }

    Optional<Model> modelOf(TableVersion version) {
        return of(version)
                .map(text -> text.equals(today().text())
                        ? today()
                        : projects.computeIfAbsent(
                                text, any -> workspace.services().read(text, today())))
                .flatMap(project -> Stream.concat(
                                Stream.of(version.name()), Rename.formerNames(version.stored()).stream())
                        .flatMap(name -> project.model(name).stream())
                        .findFirst());
    }
}
