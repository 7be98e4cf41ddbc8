package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.PythonText;
import dev.varve.shared.time.TimeSpan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * How a project's Python is run.
 *
 * @param command the program, and its arguments
 * @param root where it is started
 * @param timeout for one slice, or one fetch
 * @param own the code that may run, which is that of the project's files, unless any may
 */
public record PythonSettings(List<String> command, Path root, TimeSpan timeout, Optional<Set<String>> own) {
    /** Reads them from {@code varve.yaml} alone, if there is one. */
    public static PythonSettings at(Path root, Map<String, String> environment) {
        boolean exists = Files.isRegularFile(root.resolve(Project.FILE));
        ProjectFiles files = new ProjectFiles(
                exists ? root : Path.of("").toAbsolutePath(),
                new TreeMap<>(Map.of(Project.FILE, exists ? ProjectFiles.text(root, Project.FILE) : "")),
                Map.of(),
                environment);
        return read(files.settings().get("python"), files);
    }

    static PythonSettings read(YamlValue python, ProjectFiles files) {
        python.allow(List.of("command", "lock", "timeout"));
        List<String> command = new ArrayList<>(python.get("command").texts());
        if (command.isEmpty()) {
            command.add("python3");
        } else if (command.get(0).contains("/")) {
            command.set(0, files.root().resolve(command.get(0)).toAbsolutePath().toString());
        }
        return new PythonSettings(
                List.copyOf(command),
                files.root(),
                python.get("timeout").optional(TimeSpan::parse).orElse(new TimeSpan(1, "h")),
                Optional.of(files.texts().entrySet().stream()
                        .filter(file -> PythonFiles.isPython(file.getKey()))
                        .map(Map.Entry::getValue)
                        .collect(toSet())));
    }

    PythonSettings runningStoredCode() {
        return new PythonSettings(command, root, timeout, Optional.empty());
    }

    /** Refuses code that only the lake has. Whoever can write to the lake could have put it there. */
    public void requireOwn(PythonCode code) {
        own.ifPresent(texts -> code.files().forEach((file, text) -> {
            if (!texts.contains(text)
                    && texts.stream()
                            .map(other -> new PythonText(other).meaning())
                            .noneMatch(new PythonText(text).meaning()::equals)) {
                throw new UserError(
                        "This needs %s as the lake has stored it, which is not as the project has it now. Code from the lake runs only with --run-stored-code, on the command line. To read it first, use varve lineage."
                                .formatted(file));
            }
        }));
    }
}
