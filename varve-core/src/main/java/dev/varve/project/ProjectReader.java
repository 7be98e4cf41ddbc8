package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.error.Failure;
import dev.varve.error.UserError;
import dev.varve.schema.TableName;
import dev.varve.sql.QueryOutline;
import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a project's folder. */
public final class ProjectReader {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}");
    private static final Set<String> RESERVED_SCHEMAS =
            Set.of("main", "temp", "system", "memory", "information_schema", "pg_catalog");
    private static final int HOUR_SECONDS = 3600;

    private final Path root;
    private final SortedMap<String, String> texts;
    private final Map<String, String> environment;
    private final Function<SqlText, QueryOutline> parser;
    private final Map<TableName, FileLine> places = new HashMap<>();
    private final Map<TableName, ModelReader.Draft> drafts = new TreeMap<>();
    private final Map<TableName, TableDefinition> definitions = new LinkedHashMap<>();

    private ProjectReader(
            Path root,
            Map<String, String> texts,
            Map<String, String> environment,
            Function<SqlText, QueryOutline> parser) {
        this.root = root;
        this.texts = new TreeMap<>(texts);
        this.environment = environment;
        this.parser = parser;
    }

    /** @param parser finds the tables that a query reads */
    public static Project read(Path root, Map<String, String> environment, Function<SqlText, QueryOutline> parser) {
        if (!Files.isRegularFile(root.resolve(Project.FILE))) {
            throw new UserError("There is no %s in %s. Name a project with -p, or start one with varve init."
                    .formatted(Project.FILE, root));
        }
        return parse(
                root,
                Stream.concat(Stream.of(Project.FILE), modelFiles(root).stream())
                        .collect(toMap(file -> file, file -> text(root, file))),
                environment,
                parser);
    }

    /** @param texts of {@code varve.yaml} and the models, by their paths below the root */
    public static Project parse(
            Path root,
            Map<String, String> texts,
            Map<String, String> environment,
            Function<SqlText, QueryOutline> parser) {
        return new ProjectReader(root, texts, environment, parser).read();
    }

    /** Refuses a name that no new table may have. */
    public static TableName checkName(TableName name) {
        if (RESERVED_SCHEMAS.contains(name.schema())) {
            throw new UserError("the engine keeps the schema " + name.schema() + " for itself. Choose another.");
        }
        if (!name.equals(name.owner())) {
            throw new UserError("names that end in __rejects are kept for quarantined rows. Choose another.");
        }
        return name;
    }

    private Project read() {
        YamlValue top = YamlValue.parse(Project.FILE, requireNonNull(texts.remove(Project.FILE)), this::expand)
                .allow(List.of(
                        "lake", "timezone", "engine", "sources", "spark", "metastore", "jobs", "shares", "publish"));
        SqlDialect dialect = top.get("engine").choice(SqlDialect.DUCKDB);
        ZoneId zone = top.get("timezone").optional(ProjectReader::zone).orElse(ZoneId.of("UTC"));
        for (YamlValue entry : top.get("sources").entries()) {
            TableName name = claim(entry.name(), entry.place());
            definitions.put(
                    name,
                    entry.get("delta").isGiven()
                            ? new ExternalTable(
                                    name,
                                    entry.place(),
                                    entry.allow(List.of("delta", "description"))
                                            .get("delta")
                                            .as(ConnectionSettings::folder))
                            : SourceReader.read(name, entry));
        }
        for (String file : texts.keySet()) {
            String path = file.substring("models/".length(), file.length() - ".sql".length());
            // Folders below the schema's only sort files.
            TableName name = claim(path.replaceFirst("/(.*/)?", "."), new FileLine(file, 1));
            drafts.put(name, ModelReader.read(name, file, requireNonNull(texts.get(file)), dialect, parser));
        }
        drafts.keySet().forEach(name -> link(name, new ArrayList<>()));
        definitions.values().forEach(definition -> checkHours(definition, zone));
        return new Project(
                root,
                top.get("lake").optional(ConnectionSettings::folder).orElse("lake"),
                zone,
                Collections.unmodifiableMap(definitions),
                ConnectionSettings.spark(top.get("spark")),
                ConnectionSettings.metastore(top.get("metastore")),
                ServerSettings.read(top.get("jobs"), top.get("shares")),
                PublishTarget.read(top.get("publish")));
    }

    private TableName claim(String text, FileLine place) {
        TableName name;
        try {
            name = checkName(TableName.parse(text));
        } catch (UserError e) {
            throw place.error(Failure.messageOf(e));
        }
        FileLine other = places.put(name, place);
        if (other != null) {
            throw place.error(name + " is also defined in " + other + ". Rename one.");
        }
        return name;
    }

    private void link(TableName name, List<TableName> readers) {
        ModelReader.Draft draft = drafts.get(name);
        if (draft == null || definitions.containsKey(name)) {
            return;
        }
        readers.add(name);
        draft.model().query().references().forEach((input, line) -> {
            if (input.equals(name)) {
                throw draft.model()
                        .place()
                        .atLine(line)
                        .error(
                                "%s reads itself, which is a cycle. For a running total or a comparison with earlier days, read more of its input instead, as with read: {INPUT: all} or read: {INPUT: 7d}."
                                        .formatted(name));
            }
            if (readers.contains(input.owner())) {
                String circle = readers.subList(readers.indexOf(input.owner()), readers.size()).stream()
                        .map(TableName::toString)
                        .collect(joining(" → "));
                throw draft.model()
                        .place()
                        .atLine(line)
                        .error("models read each other in a cycle: %s → %s. Remove one of these reads."
                                .formatted(circle, input));
            }
            link(input.owner(), readers);
        });
        readers.remove(name);
        definitions.put(name, new ModelLinker(draft, definitions).link());
    }

    private static void checkHours(TableDefinition definition, ZoneId zone) {
        Grain grain = definition.grain();
        if (grain == Grain.HOUR
                && Stream.of("2020-01-01T00:00:00Z", "2020-07-01T00:00:00Z")
                        .anyMatch(time ->
                                zone.getRules().getOffset(Instant.parse(time)).getTotalSeconds() % HOUR_SECONDS != 0)) {
            throw definition
                    .place()
                    .error("the grain hour needs a timezone that is whole hours from UTC, and " + zone + " is not.");
        }
    }

    private static List<String> modelFiles(Path root) {
        Path folder = root.resolve("models");
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .filter(file -> file.toLowerCase(Locale.ROOT).endsWith(".sql") && !file.contains("/."))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw new UserError("Cannot list " + folder + ": " + e.getMessage(), e);
        }
    }

    private static String text(Path root, String file) {
        try {
            return Files.readString(root.resolve(file))
                    .replaceFirst("^\uFEFF", "")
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

    static ZoneId zone(String name) {
        if (!ZoneId.getAvailableZoneIds().contains(name)) {
            throw new UserError(Words.quote(name) + " is not a time zone, such as UTC or Europe/Berlin."
                    + Words.suggest(name, ZoneId.getAvailableZoneIds()));
        }
        return ZoneId.of(name);
    }
}
