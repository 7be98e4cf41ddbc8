package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.error.UserError;
import dev.varve.schema.TableName;
import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlParser;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a project's folder. */
public final class ProjectReader {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}");
    private static final Set<String> RESERVED_SCHEMAS =
            Set.of("main", "temp", "system", "memory", "information_schema", "pg_catalog");
    private static final String MODELS = "models/";
    private static final String MACROS = "macros/";
    private static final int MANY_MODELS = 20;
    private static final ExecutorService PARSERS = Executors.newWorkStealingPool();
    private static final int HOUR_SECONDS = 3600;

    private final Path root;
    private final SortedMap<String, String> texts;
    private final Map<String, String> environment;
    private final SqlParser parser;
    private final Map<TableName, FileLine> places = new HashMap<>();
    private final Map<TableName, ModelReader.Draft> drafts = new TreeMap<>();
    private final Map<TableName, Source> sources = new LinkedHashMap<>();
    private final Map<TableName, TableDefinition> definitions = new LinkedHashMap<>();

    private ProjectReader(Path root, Map<String, String> texts, Map<String, String> environment, SqlParser parser) {
        this.root = root;
        this.texts = new TreeMap<>(texts);
        this.environment = environment;
        this.parser = parser;
    }

    /** @param parser finds the tables that a query reads */
    public static Project read(Path root, Map<String, String> environment, SqlParser parser) {
        if (!Files.isRegularFile(root.resolve(Project.FILE))) {
            throw new UserError("There is no %s in %s. Name a project with -p, or start one with varve init."
                    .formatted(Project.FILE, root));
        }
        return parse(
                root,
                Stream.of(List.of(Project.FILE), files(root, MODELS, ".sql"), files(root, MACROS, ".sql"))
                        .flatMap(List::stream)
                        .collect(toMap(file -> file, file -> text(root, file))),
                environment,
                parser);
    }

    /** @param texts of {@code varve.yaml}, the models and the macros, by their paths below the root */
    public static Project parse(
            Path root, Map<String, String> texts, Map<String, String> environment, SqlParser parser) {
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
                        "lake",
                        "environments",
                        "timezone",
                        "engine",
                        "sources",
                        "spark",
                        "metastore",
                        "jobs",
                        "shares",
                        "publish",
                        "vars"));
        SqlDialect dialect = top.get("engine").choice(SqlDialect.DUCKDB);
        ZoneId zone = top.get("timezone").optional(ProjectReader::zone).orElse(ZoneId.of("UTC"));
        Globals globals = new Globals(Variables.read(top.get("vars")), MacroReader.read(textsIn(MACROS), parser));
        globals.macros().values().forEach(macro -> globals.calledBy(macro.definition()));
        QueryReader queries = new QueryReader(parser, globals);
        top.get("sources").entries().forEach(entry -> readSource(entry, queries));
        readModels(dialect, queries);
        drafts.keySet().forEach(name -> link(name, new ArrayList<>(), globals));
        definitions.values().forEach(definition -> checkHours(definition, zone));
        String lake = top.get("lake").optional(ConnectionSettings::folder).orElse("lake");
        return new Project(
                root,
                lake,
                ConnectionSettings.environments(top.get("environments"), root, lake),
                zone,
                Collections.unmodifiableMap(definitions),
                FormerNames.renames(definitions),
                globals,
                ConnectionSettings.spark(top.get("spark")),
                ConnectionSettings.metastore(top.get("metastore")),
                ServerSettings.read(top.get("jobs"), top.get("shares")),
                PublishTarget.read(top.get("publish")));
    }

    private Map<String, String> textsIn(String folder) {
        Map<String, String> within = new TreeMap<>(texts);
        within.keySet().removeIf(file -> !file.startsWith(folder));
        return within;
    }

    /** The files are parsed side by side, and the first mistake in their order is the one that is reported. */
    private void readModels(SqlDialect dialect, QueryReader queries) {
        Map<TableName, CompletableFuture<ModelReader.Draft>> parsed = new LinkedHashMap<>();
        Map<String, String> files = textsIn(MODELS);
        Executor threads = files.size() < MANY_MODELS ? Runnable::run : PARSERS;
        try {
            files.forEach((file, text) -> {
                String path = file.substring(MODELS.length(), file.length() - ".sql".length());
                // Folders below the schema's only sort files.
                TableName name = claim(path.replaceFirst("/(.*/)?", "."), new FileLine(file, 1));
                parsed.put(
                        name,
                        CompletableFuture.supplyAsync(
                                () -> ModelReader.read(name, file, text, dialect, queries), threads));
            });
        } finally {
            CompletableFuture.allOf(parsed.values().toArray(CompletableFuture<?>[]::new))
                    .exceptionally(any -> null)
                    .join();
        }
        parsed.forEach((name, draft) -> drafts.put(name, Futures.await(draft)));
    }

    private void readSource(YamlValue entry, QueryReader queries) {
        TableName name = claim(entry.name(), entry.place());
        if (entry.get("delta").isGiven()) {
            definitions.put(
                    name,
                    new ExternalTable(
                            name,
                            entry.place(),
                            entry.allow(List.of("delta", "description"))
                                    .get("delta")
                                    .as(ConnectionSettings::folder)));
            return;
        }
        Source source = SourceReader.read(name, entry, queries);
        sources.put(name, source);
        drafts.put(
                name,
                new ModelReader.Draft(
                        source.checksAsModel(), YamlValue.parse(Project.FILE, "", UnaryOperator.identity())));
        // The others wait for the tables that their checks read.
        if (source.references().isEmpty()) {
            link(name, new ArrayList<>(), queries.globals());
        }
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

    private void link(TableName name, List<TableName> readers, Globals globals) {
        ModelReader.Draft draft = drafts.get(name);
        if (draft == null || definitions.containsKey(name)) {
            return;
        }
        readers.add(name);
        draft.model().references().forEach((input, line) -> {
            if (readers.contains(input.owner())) {
                String circle = readers.subList(readers.indexOf(input.owner()), readers.size()).stream()
                        .map(TableName::toString)
                        .collect(joining(" → "));
                throw draft.model()
                        .place()
                        .atLine(line)
                        .error("tables read each other in a cycle: %s → %s. Remove one of these reads."
                                .formatted(circle, input));
            }
            link(input.owner(), readers, globals);
        });
        readers.remove(name);
        Model linked = new ModelLinker(draft, definitions, globals).link();
        Source source = sources.get(name);
        definitions.put(
                name,
                source == null
                        ? linked
                        : source.with(source.landing(), source.feed(), source.intake(), linked.reads()));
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
