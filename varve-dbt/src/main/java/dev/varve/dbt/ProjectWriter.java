package dev.varve.dbt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Writes an import into a project. It replaces only what it wrote before and nobody has edited, which it tells by the digests in a file of its own. */
final class ProjectWriter {
    static final String LOCK = "dbt-import.lock";

    private static final String IN_SETTINGS = Project.FILE + ": ";

    final List<String> written = new ArrayList<>();
    final List<String> kept = new ArrayList<>();
    final List<String> removed = new ArrayList<>();

    private final Path root;
    private final SettingsFile settings;
    private final Map<String, String> before;
    private final SortedMap<String, String> after = new TreeMap<>();
    private final Map<String, String> files = new TreeMap<>();
    private final Map<String, String> modelsByTable;

    ProjectWriter(Path root) {
        this.root = root;
        this.settings = new SettingsFile(read(Project.FILE).orElse(""));
        this.before = read(LOCK).stream()
                .flatMap(String::lines)
                .filter(line -> line.matches("\\w+  (models/[^./]+/[^./]+\\.sql|varve\\.yaml: .+)"))
                .collect(toMap(line -> line.split("  ", 2)[1], line -> line.split("  ", 2)[0], (one, other) -> other));
        this.modelsByTable = ProjectFiles.modelsByTable(root);
    }

    private Optional<String> read(String file) {
        return Optional.of(file)
                .filter(any -> Files.exists(root.resolve(file)))
                .map(any -> ProjectFiles.text(root, file));
    }

    private Optional<String> present(String unit) {
        return unit.startsWith(IN_SETTINGS) ? settings.source(unit.substring(IN_SETTINGS.length())) : read(unit);
    }

    private boolean isUntouched(String unit, String text) {
        return Digest.of(text).equals(before.get(unit));
    }

    /** What has become of a table. */
    enum Outcome {
        AS_IN_DBT,
        EDITED_HERE,
        EDITED_IN_BOTH
    }

    /** Someone may have moved a model's file, or written the table in another way. */
    Outcome put(Table table, String text) {
        String unit = table.isSource() ? IN_SETTINGS + table.name : ModelFile.pathOf(table);
        Optional<String> rival = Stream.concat(
                        Stream.of(IN_SETTINGS + table.name),
                        Stream.ofNullable(modelsByTable.get(table.name.toString())))
                .filter(other -> !other.equals(unit)
                        && present(other)
                                .filter(own -> !isUntouched(other, own))
                                .isPresent())
                .findFirst();
        Optional<String> present = present(unit);
        if (rival.isPresent()
                || present.filter(own -> !own.equals(text) && !isUntouched(unit, own))
                        .isPresent()) {
            kept.add(rival.orElse(unit));
            after.put(unit, before.getOrDefault(unit, "edited"));
            return isUntouched(unit, text) ? Outcome.EDITED_HERE : Outcome.EDITED_IN_BOTH;
        }
        after.put(unit, Digest.of(text));
        if (!present.equals(Optional.of(text))) {
            written.add(unit);
            change(unit, text);
        }
        return Outcome.AS_IN_DBT;
    }

    private void change(String unit, String text) {
        if (unit.startsWith(IN_SETTINGS)) {
            settings.put(unit.substring(IN_SETTINGS.length()), text);
        } else {
            files.put(unit, text);
        }
    }

    /** The digests are written last. What an import that was cut short has left is then as the next would write it, and so is taken as its own. */
    void finish() {
        new TreeSet<>(before.keySet())
                .stream()
                        .filter(unit -> !after.containsKey(unit))
                        .forEach(unit -> present(unit).ifPresent(text -> {
                            if (isUntouched(unit, text)) {
                                removed.add(unit);
                                change(unit, "");
                            } else {
                                kept.add(unit);
                            }
                        }));
        if (settings.isEdited() || !Files.exists(root.resolve(Project.FILE))) {
            files.put(Project.FILE, settings.text());
        }
        files.forEach(this::write);
        write(
                LOCK,
                after.entrySet().stream()
                        .map(entry -> entry.getValue() + "  " + entry.getKey() + "\n")
                        .collect(joining(
                                "",
                                "# What varve import has written, so that it can tell your edits. Commit this file.\n",
                                "")));
    }

    private void write(String file, String text) {
        Path path = root.resolve(file);
        try {
            if (text.isEmpty()) {
                Files.delete(path);
            } else {
                Path draft = Files.createDirectories(requireNonNull(path.getParent()))
                        .resolve("." + path.getFileName() + ".new");
                Files.move(Files.writeString(draft, text), path, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw Failure.cannot("write " + path, e);
        }
    }
}
