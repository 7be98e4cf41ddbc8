package dev.varve.run;

import static java.util.stream.Collectors.joining;

import dev.varve.ingest.Lister;
import dev.varve.project.Feed;
import dev.varve.project.FilePattern;
import dev.varve.project.Mount;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.stream.Stream;

/** Notices when anything that a run would look at has changed. It reads no data, so it can be asked every second. */
public final class Watcher {

    private Watcher() {}

    /** A text that changes when the project's own files do. */
    public static String ofProject(Path root) {
        Lister lister = Lister.onDisk(root, Optional.empty());
        return lister.fingerprint(FilePattern.parse(Project.FILE)) + lister.fingerprint(FilePattern.parse("models/**"));
    }

    /** A text that changes with the landing files, the free tables that models read, and the date. */
    public static String ofInputs(Workspace workspace) {
        Project project = workspace.project();
        Stream<FilePattern> patterns = project.definitions().values().stream()
                .flatMap(definition ->
                        definition instanceof Source source && source.feed().isEmpty()
                                ? Stream.concat(Stream.of(source.landing().files()), source.landing().ready().stream())
                                : Stream.empty());
        Stream<TableName> free = project.models().stream()
                .flatMap(model -> model.references().keySet().stream())
                .filter(table -> project.writerOf(table)
                        .filter(writer -> !(writer instanceof Mount))
                        .isEmpty());
        Stream<String> feeds = project.definitions().values().stream()
                .flatMap(definition -> definition instanceof Source source ? source.feed().stream() : Stream.empty())
                .map(feed -> " " + period(feed));
        return Stream.of(
                        patterns.map(workspace.lister()::fingerprint),
                        free.map(table -> workspace.lake().folder(table).fingerprint()),
                        feeds)
                .flatMap(some -> some)
                .collect(joining("", workspace.today().toString(), ""));
    }

    /** A feed gives no sign of news, so it counts as changed with each period of its {@code poll}. */
    static long period(Feed feed) {
        return Instant.now().getEpochSecond()
                / Math.max(1, feed.poll().after(Instant.EPOCH, ZoneOffset.UTC).getEpochSecond());
    }
}
