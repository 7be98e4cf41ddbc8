package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The texts that make up a project, before they are parsed.
 *
 * @param texts of {@code varve.yaml}, the models, the modules that those import, and the macros, by their paths below the root
 * @param unreadable why each model's file that is not among them could not be read
 * @param environment for {@code ${NAME}} in {@code varve.yaml}
 */
public record ProjectFiles(
        Path root, SortedMap<String, String> texts, Map<String, String> unreadable, Map<String, String> environment) {
    static final String MODELS = "models/";
    static final String MACROS = "macros/";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}");

    public static ProjectFiles read(Path root, Map<String, String> environment) {
        if (!Files.isRegularFile(root.resolve(Project.FILE))) {
            throw new UserError("There is no %s in %s. Name a project with -p, or start one with varve init."
                    .formatted(Project.FILE, root));
        }
        SortedMap<String, String> texts = new TreeMap<>();
        Stream.concat(Stream.of(Project.FILE), files(root, MACROS, ".sql").stream())
                .forEach(file -> texts.put(file, text(root, file)));
        Map<String, String> unreadable = new TreeMap<>();
        ProjectFiles all = new ProjectFiles(root, texts, unreadable, environment);
        for (String file : files(root, MODELS, ".sql", PythonFiles.ENDING)) {
            try {
                String text = text(root, file);
                if (!file.toLowerCase(Locale.ROOT).endsWith(PythonFiles.ENDING)) {
                    texts.put(file, text);
                } else if (PythonFiles.isPython(file) && PythonFiles.isModel(file, text)) {
                    texts.putAll(all.usedBy(file, text));
                    texts.put(file, text);
                }
            } catch (UserError e) {
                unreadable.put(file, Failure.messageOf(e));
            }
        }
        return all;
    }

    /** Reads the modules that a Python model imports, and the digest of the lock file. */
    private Map<String, String> usedBy(String model, String text) {
        Map<String, String> used = PythonFiles.importedBy(
                model,
                text,
                file -> Optional.ofNullable(texts.get(file))
                        .or(() -> Optional.of(file)
                                .filter(any -> Files.isRegularFile(root.resolve(file)))
                                .map(any -> text(root, file))));
        if (!texts.containsKey(PythonFiles.LOCK)) {
            settings()
                    .get("python")
                    .get("lock")
                    .optional(file -> Digest.of(text(root, file)))
                    .ifPresent(digest -> used.put(PythonFiles.LOCK, digest));
        }
        return used;
    }

    /** Returns a text that changes with the files outside {@code models/} that Python models depend on. */
    public static String ofPython(Path root, Map<String, String> environment) {
        try {
            return files(root, MODELS, PythonFiles.ENDING).isEmpty()
                    ? ""
                    : read(root, environment).definitions().digest();
        } catch (UserError e) {
            return Failure.messageOf(e);
        }
    }

    /** Returns the files under {@code models/} that are no models. */
    public static List<String> strays(Project project) {
        return files(project.root(), MODELS, "").stream()
                .filter(file ->
                        !project.text().texts().containsKey(file) && !file.matches(".*/__(init__\\.py|pycache__/.*)"))
                .toList();
    }

    /** Returns where the lake is, without a look at the rest of the project. */
    public String lake() {
        return lake(settings());
    }

    static String lake(YamlValue settings) {
        return settings.get("lake").optional(ConnectionSettings::folder).orElse("lake");
    }

    public Definitions definitions() {
        return Definitions.of(this, settings());
    }

    YamlValue settings() {
        return YamlValue.parse(Project.FILE, requireNonNull(texts.get(Project.FILE)), this::expand)
                .allow(List.of(
                        "lake",
                        "environments",
                        "timezone",
                        "calendar",
                        "engine",
                        "sources",
                        "spark",
                        "metastore",
                        "jobs",
                        "shares",
                        "readers",
                        "publish",
                        "python",
                        "vars"));
    }

    Map<String, String> in(String folder) {
        Map<String, String> within = new TreeMap<>(texts);
        within.entrySet()
                .removeIf(file -> !file.getKey().startsWith(folder)
                        || (PythonFiles.isPython(file.getKey())
                                && !(folder.equals(MODELS) && PythonFiles.isModel(file.getKey(), file.getValue()))));
        return within;
    }

    /** Returns the paths from the root of the files below a folder that end so, but for hidden ones. */
    static List<String> files(Path root, String below, String... endings) {
        Path folder = root.resolve(below);
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .filter(file -> Stream.of(endings).anyMatch(file.toLowerCase(Locale.ROOT)::endsWith)
                            && !file.contains("/."))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw new UserError("Cannot list " + folder + ": " + e.getMessage(), e);
        }
    }

    /** Returns the files that may be models, by the names of their tables. */
    public static Map<String, String> modelsByTable(Path root) {
        return files(root, MODELS, ".sql", PythonFiles.ENDING).stream()
                .collect(toMap(
                        file -> ProjectReader.tableOf(file).toLowerCase(Locale.ROOT),
                        file -> file,
                        (one, other) -> one));
    }

    public static String text(Path root, String file) {
        try {
            return StringUtils.removeStart(Files.readString(root.resolve(file)), '\uFEFF')
                    .replace("\r\n", "\n");
        } catch (CharacterCodingException e) {
            throw new UserError(file + " is not UTF-8. Save it again in that encoding.", e);
        } catch (IOException e) {
            throw new UserError(Failure.messageOf(Failure.cannot("read " + file, e)), e);
        }
    }

    private String expand(String text) {
        return VARIABLE.matcher(text).replaceAll(variable -> {
            String value = environment.get(variable.group(1));
            if (value == null && variable.group(2) == null) {
                throw new UserError("the environment has no %s. Set it, or write ${%s:-default}."
                        .formatted(variable.group(1), variable.group(1)));
            }
            return Matcher.quoteReplacement(
                    value == null || (value.isEmpty() && variable.group(2) != null) ? variable.group(2) : value);
        });
    }
}
