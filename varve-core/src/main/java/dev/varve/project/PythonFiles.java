package dev.varve.project;

import dev.varve.shared.text.PythonText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds a project's Python: its models, and the modules that those import. */
final class PythonFiles {
    static final String ENDING = ".py";

    /** Stands among a project's texts for the digest of its lock file. */
    static final String LOCK = "python.lock";

    private static final Pattern OF_A_MODEL = Pattern.compile("(?m)^(def +model\\b|model *=|# *(kind|inputs) *:)");

    private PythonFiles() {}

    static boolean isPython(String file) {
        return file.endsWith(ENDING);
    }

    /** Any other Python file under {@code models/} is a module. */
    static boolean isModel(String file, String text) {
        return file.startsWith(ProjectFiles.MODELS) && OF_A_MODEL.matcher(text).find();
    }

    /** @param read gives the text of a path from the project's root, if there is such a file */
    static Map<String, String> importedBy(String file, String text, Function<String, Optional<String>> read) {
        Map<String, String> found = new TreeMap<>();
        collect(file, text, read, found);
        return found;
    }

    private static void collect(
            String file, String text, Function<String, Optional<String>> read, Map<String, String> found) {
        for (String name : new PythonText(text).imports()) {
            List<String> path = pathOf(name, file);
            for (int length = 1; length <= path.size(); length++) {
                String module = String.join("/", path.subList(0, length));
                for (String candidate : List.of(module + "/__init__.py", module + ENDING)) {
                    Optional<String> code = found.containsKey(candidate) ? Optional.empty() : read.apply(candidate);
                    if (code.isPresent()) {
                        found.put(candidate, code.get());
                        collect(candidate, code.get(), read, found);
                    }
                }
            }
        }
    }

    private static List<String> pathOf(String name, String importer) {
        String plain = StringUtils.stripStart(name, ".");
        List<String> folders = List.of(importer.split("/", -1));
        int dots = name.length() - plain.length();
        if (dots > folders.size() || !plain.matches("[\\p{L}\\p{N}_.]*")) {
            return List.of();
        }
        return Stream.concat(
                        folders.stream().limit(dots == 0 ? 0 : folders.size() - dots),
                        Stream.of(StringUtils.split(plain, '.')))
                .toList();
    }
}
