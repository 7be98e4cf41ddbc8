package dev.varve.pipeline.run;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.ExternalTable;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.schema.TableName;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Notices when anything that a run would look at has changed. It reads no data, so it can be asked every second. */
public final class ChangeDetector {

    private ChangeDetector() {}

    /** A text that changes when the project's own files do. */
    public static String ofProject(Path root, Services services) {
        FileLister lister = FileLister.onDisk(root, Optional.empty());
        return Stream.of(Project.FILE, "models/**", "macros/**")
                .map(FilePattern::parse)
                .map(lister::fingerprint)
                .collect(joining("", services.pythonFingerprint(root), ""));
    }

    /** A text that changes with the landing files, the free tables that models read, and the date. */
    public static String ofInputs(Workspace workspace) {
        Project project = workspace.project();
        Stream<FilePattern> patterns = project.sources().stream()
                .filter(source -> source.feed().isEmpty())
                .flatMap(Source::patterns);
        Stream<TableName> free = project.definitions().values().stream()
                .flatMap(reader -> reader.references().keySet().stream())
                .filter(table -> project.writerOf(table)
                        .filter(writer -> !(writer instanceof ExternalTable))
                        .isEmpty());
        // Any other catalog follows every table of production.
        Stream<TableName> followed =
                workspace.catalog().isProduction() ? Stream.empty() : project.definitions().keySet().stream();
        Stream<String> feeds = project.sources().stream()
                .flatMap(source -> source.feed().stream())
                .map(feed -> " " + feed.periodAt(workspace.now()));
        return Stream.of(
                        patterns.map(workspace.lister()::fingerprint),
                        Stream.concat(free, followed)
                                .map(table -> workspace.catalog().folder(table).fingerprint()),
                        feeds)
                .flatMap(some -> some)
                .collect(joining("", workspace.today().toString(), ""));
    }
}
