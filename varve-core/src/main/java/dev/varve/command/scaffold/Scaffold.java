package dev.varve.command.scaffold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.Engine;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.landing.FileLister;
import dev.varve.pipeline.ingest.SuggestedSettings;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.project.Archives;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes a new project. It never writes over a file. */
public record Scaffold(Path root) {
    private static final String SCHEMA = "varve.schema.json";
    private static final List<String> STARTER = List.of(
            Project.FILE,
            SCHEMA,
            "landing/customers_2024-03-01.csv",
            "landing/customers_2024-03-02.csv",
            "models/silver/customers.sql",
            "models/gold/customers_by_country.sql",
            "tests/customers.yaml");
    private static final int LONGEST_NAME = 100;

    /** The files that were written. */
    public List<Path> starter() {
        Map<String, String> files = new LinkedHashMap<>();
        STARTER.forEach(path -> files.put(path, resource(path)));
        return write(files);
    }

    private static String resource(String path) {
        try (InputStream content = requireNonNull(Scaffold.class.getResourceAsStream(path), path)) {
            return new String(content.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw Failure.cannot("read the starter project", e);
        }
    }

    /** One source for each family of files in the folder, which stay where they are. */
    public List<Path> from(Path folder, Engine engine, Consumer<String> warnings) {
        refuseToOverwrite(List.of(Project.FILE));
        if (!Files.isDirectory(folder)) {
            throw new UserError(folder + " is not a folder.");
        }
        Map<Boolean, List<String>> paths =
                FileLister.onDisk(folder, Optional.of(root.resolve("lake"))).matches(FilePattern.parse("**")).stream()
                        .filter(path -> !FileLister.isNeverRead(path))
                        .collect(Collectors.partitioningBy(
                                path -> (Formats.byName(path).isPresent() || Archives.isArchive(path))
                                        && !Formats.isProse(path)));
        List<FileFamily> families = FileFamily.among(paths.getOrDefault(true, List.of()));
        if (families.isEmpty()) {
            throw new UserError(
                    "There is no csv, tsv, txt, json, xml, parquet, avro, xlsx, xls or zip file in " + folder + ".");
        }
        paths.getOrDefault(false, List.of()).stream()
                .collect(Collectors.groupingBy(Scaffold::whyLeftOut, TreeMap::new, Collectors.toList()))
                .forEach((why, others) ->
                        warnings.accept("These files are left out, since %s: %s.".formatted(why, Words.list(others))));
        String base = FilePattern.escape(
                folder.startsWith(root) ? root.relativize(folder).toString() : folder.toString());
        StringBuilder yaml = new StringBuilder(
                "# yaml-language-server: $schema=" + SCHEMA
                        + "\n# Each dated file is read as a full export. Add key, and set delivery where files hold changes or events.\nsources:\n");
        Set<TableName> names = new HashSet<>();
        try (EngineSession session = engine.open(ZoneId.of("UTC"))) {
            for (FileFamily family : families) {
                TableName name = name(
                        family.stem().isEmpty()
                                ? ColumnNames.normalize(String.valueOf(folder.getFileName()))
                                : family.stem(),
                        names);
                Map<String, Path> files = new LinkedHashMap<>();
                family.paths().forEach(path -> files.put(path, folder.resolve(path)));
                SuggestedSettings advice = SuggestedSettings.on(name, files, session, ZoneId.of("UTC"));
                advice.unreadable().forEach((path, why) -> warnings.accept(path + " is excluded: " + why));
                family.doubt().ifPresent(doubt -> warnings.accept(name + ": " + doubt));
                yaml.append(source(name, base.isEmpty() ? "" : base + "/", family, advice));
            }
        }
        return write(new TreeMap<>(Map.of(Project.FILE, yaml.toString(), SCHEMA, resource(SCHEMA))));
    }

    private static String whyLeftOut(String path) {
        if (Formats.isProse(path)) {
            return "they are notes";
        }
        return switch (Formats.extension(path)) {
            case "xlsb", "ods" -> "Varve reads workbooks only as xlsx and xls";
            case "tar", "tgz", "7z" -> "they are archives, which must be unpacked first";
            default -> "their names tell no format that Varve reads";
        };
    }

    private static TableName name(String stem, Set<TableName> taken) {
        String plain = TableName.tryParse(stem.substring(0, Math.min(stem.length(), LONGEST_NAME)))
                .map(TableName::table)
                .orElse("files");
        TableName name = new TableName("bronze", plain);
        for (int number = 2; !taken.add(name); number++) {
            name = new TableName("bronze", plain + "_" + number);
        }
        return name;
    }

    private static String source(TableName name, String base, FileFamily family, SuggestedSettings advice) {
        List<String> lines = new ArrayList<>(List.of("files: " + Json.quote(base + family.pattern())
                + family.doubt().map(Scaffold::comment).orElse("")));
        if (family.hasVersions()) {
            lines.add("pick: last" + comment("Some dates have several exports. If these are parts of one, use all."));
        }
        if (!family.isDated()) {
            lines.add(
                    "delivery: static"
                            + comment(
                                    "The table holds the files that are there now. For a history by the date of each run, use full."));
        }
        advice.settings()
                .forEach(setting -> lines.add(setting.key() + ": " + setting.value() + comment(setting.why())));
        if (advice.malformed()) {
            lines.add(
                    "on_bad_row: quarantine  # Some rows do not fit their header. They go to " + name.rejects() + ".");
        }
        if (!advice.unreadable().isEmpty()) {
            lines.add("exclude:");
        }
        advice.unreadable()
                .forEach((path, why) -> lines.add("  - " + Json.quote(base + FilePattern.escape(path)) + comment(why)));
        if (!advice.columns().isEmpty()) {
            lines.add("columns:");
        }
        advice.columns()
                .forEach(column -> lines.add("  " + column.key() + ": " + column.value() + comment(column.why())));
        return lines.stream().collect(joining("\n    ", "  " + name + ":\n    ", "\n"));
    }

    private static String comment(String text) {
        return "  # " + text.replaceAll("[\\p{Cc}\\u2028\\u2029]", " ");
    }

    private void refuseToOverwrite(Collection<String> paths) {
        paths.stream().map(root::resolve).filter(Files::exists).findFirst().ifPresent(file -> {
            throw new UserError(file + " exists already. Choose another folder.");
        });
    }

    private List<Path> write(Map<String, String> files) {
        refuseToOverwrite(files.keySet());
        List<Path> written = new ArrayList<>();
        try {
            for (Map.Entry<String, String> file : files.entrySet()) {
                Path path = root.resolve(file.getKey());
                Files.createDirectories(requireNonNull(path.getParent()));
                written.add(Files.writeString(path, file.getValue(), StandardOpenOption.CREATE_NEW));
            }
        } catch (IOException e) {
            throw Failure.cannot("write the project in " + root, e);
        }
        return written;
    }
}
