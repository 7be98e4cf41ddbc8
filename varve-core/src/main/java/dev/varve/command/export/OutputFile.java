package dev.varve.command.export;

import dev.varve.project.ExternalTable;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps a query's rows from taking the place of something that the project needs. */
public final class OutputFile {
    private static final Pattern OF_THE_PROJECT =
            Pattern.compile("(?is)varve\\.yaml|sources\\.lock\\.yaml|(models|macros|tests|drivers)/.*");

    private OutputFile() {}

    /** Returns the file, or refuses it. Links are followed, so that no other name for the same file passes. */
    public static Path checked(Path file, Project project) {
        Path real = real(file);
        Path root = real(project.root());
        Stream<String> lakes = Stream.concat(
                Stream.of(project.lake(), project.environments()),
                project.definitions().values().stream()
                        .flatMap(table -> table instanceof ExternalTable external
                                ? Stream.of(external.location())
                                : Stream.empty()));
        if (lakes.anyMatch(lake -> !lake.contains("://")
                && real.startsWith(real(root.resolve(lake)))
                && !root.startsWith(real(root.resolve(lake))))) {
            throw refusal(file, "lies in a lake");
        }
        if (!Files.exists(real)) {
            return file;
        }
        if (Stream.of(real, file.toAbsolutePath().normalize())
                .anyMatch(path ->
                        OF_THE_PROJECT.matcher(root.relativize(path).toString()).matches())) {
            throw refusal(file, "is a file of the project");
        }
        for (TableDefinition table : project.definitions().values()) {
            if (table instanceof Source source
                    && source.feed().isEmpty()
                    && Stream.concat(Stream.of(source.landing().files()), source.landing().ready().stream())
                            .anyMatch(pattern -> matches(pattern, real, root))) {
                throw refusal(file, "is a landing file of " + source.name());
            }
        }
        return file;
    }

    private static boolean matches(FilePattern pattern, Path file, Path root) {
        if (pattern.base().contains("://")) {
            return false;
        }
        Path base = real(root.resolve(pattern.base()));
        return file.startsWith(base) && pattern.matches(pattern.base() + base.relativize(file));
    }

    private static Path real(Path path) {
        try {
            return path.toFile().getCanonicalFile().toPath();
        } catch (IOException e) {
            throw Failure.cannot("write " + path, e);
        }
    }

    private static UserError refusal(Path file, String why) {
        return new UserError("%s %s, so no rows are written there. Choose another path.".formatted(file, why));
    }
}
