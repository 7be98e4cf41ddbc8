package dev.varve.project;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The texts that make up a project, before they are parsed.
 *
 * @param texts of {@code varve.yaml}, the models and the macros, by their paths below the root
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
        for (String file : files(root, MODELS, ".sql")) {
            try {
                texts.put(file, text(root, file));
            } catch (UserError e) {
                unreadable.put(file, Failure.messageOf(e));
            }
        }
        return new ProjectFiles(root, texts, unreadable, environment);
    }

    /** Returns the files under {@code models/} that are no models. */
    public static List<String> strays(Project project) {
        return files(project.root(), MODELS, "").stream()
                .filter(file -> !project.text().texts().containsKey(file))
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
                        "vars"));
    }

    Map<String, String> in(String folder) {
        Map<String, String> within = new TreeMap<>(texts);
        within.keySet().removeIf(file -> !file.startsWith(folder));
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

    static String text(Path root, String file) {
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
