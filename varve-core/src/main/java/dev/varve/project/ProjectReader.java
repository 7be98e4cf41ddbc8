package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads a project's folder. */
public final class ProjectReader {

    private static final Set<String> RESERVED_SCHEMAS =
            Set.of("main", "temp", "system", "memory", "information_schema", "pg_catalog");

    private static final int MANY_MODELS = 20;
    private static final ExecutorService PARSERS = Executors.newWorkStealingPool();
    private static final int HOUR_SECONDS = 3600;

    private final ProjectFiles files;
    private final SqlParser parser;
    private final Set<TableName> skipped;
    private final YamlValue top;
    private final BusinessCalendar calendar;
    private final ZoneId zone;
    private final Map<TableName, FileLine> places = new HashMap<>();
    private final Map<TableName, ModelReader.Draft> drafts = new TreeMap<>();
    private final Map<TableName, UnreadModels.Broken> broken = new HashMap<>();
    private final Set<String> mistakes = new LinkedHashSet<>();
    private final Map<TableName, Source> sources = new LinkedHashMap<>();
    private final Map<TableName, TableDefinition> definitions = new LinkedHashMap<>();

    private ProjectReader(ProjectFiles files, SqlParser parser, Set<TableName> skipped) {
        this.skipped = skipped;
        this.files = files;
        this.parser = parser;
        this.top = files.settings();
        this.zone = top.get("timezone").optional(ProjectReader::zone).orElse(ZoneId.of("UTC"));
        YamlValue starts = top.get("calendar").allow(List.of("week_starts", "year_starts"));
        this.calendar = new BusinessCalendar(
                starts.get("week_starts").choice(BusinessCalendar.USUAL.weekStarts()),
                starts.get("year_starts").choice(BusinessCalendar.USUAL.yearStarts()));
    }

    /**
     * Reads a project. A model with a mistake is left out with its readers, and any other mistake is thrown.
     *
     * @param parser finds the tables that a query reads
     * @param skipped models to leave out, of which no other table reads any
     */
    public static Project read(ProjectFiles files, SqlParser parser, Set<TableName> skipped) {
        return new ProjectReader(files, parser, skipped).read();
    }

    /** @param texts of {@code varve.yaml}, the models and the macros, by their paths below the root */
    public static Project parse(
            Path root, Map<String, String> texts, Map<String, String> environment, SqlParser parser) {
        return read(new ProjectFiles(root, new TreeMap<>(texts), Map.of(), environment), parser, Set.of())
                .requireWhole();
    }

    /** Returns whether tables may have this schema, and are then named with it. */
    public static boolean isOwnSchema(String schema) {
        return !RESERVED_SCHEMAS.contains(schema) && !schema.equals(TableName.DEFAULT_SCHEMA);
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
        SqlDialect dialect = top.get("engine").choice(SqlDialect.DUCKDB);

        Globals globals =
                new Globals(Variables.read(top.get("vars")), MacroReader.read(files.in(ProjectFiles.MACROS), parser));
        globals.macros().values().forEach(macro -> globals.calledBy(macro.definition()));
        QueryReader queries = new QueryReader(parser, globals);
        top.get("sources").entries().forEach(entry -> readSource(entry, queries));
        readModels(dialect, queries);
        for (TableName name : drafts.keySet()) {
            List<TableName> readers = new ArrayList<>();
            try {
                link(name, readers, globals);
            } catch (UserError e) {
                if (sources.containsKey(readers.get(readers.size() - 1)) && !mistakes.contains(Failure.messageOf(e))) {
                    throw e;
                }
                readers.forEach(reader -> leaveOut(reader, Failure.messageOf(e)));
            }
        }
        passOrderOn();

        String lake = ProjectFiles.lake(top);
        return new Project(
                files.root(),
                lake,
                ConnectionSettings.environments(top.get("environments"), files.root(), lake),
                zone,
                calendar,
                Collections.unmodifiableMap(definitions),
                FormerNames.renames(definitions),
                globals,
                ConnectionSettings.spark(top.get("spark")),
                ConnectionSettings.metastore(top.get("metastore")),
                PythonSettings.read(top.get("python"), files),
                ServerSettings.read(top),
                PublishTarget.read(top.get("publish"), calendar),
                Definitions.of(files, top),
                new UnreadModels(skipped, broken, List.copyOf(mistakes)));
    }

    private void leaveOut(TableName table, String mistake) {
        mistakes.add(mistake);
        String text = sources.containsKey(table)
                ? files.definitions().ofSource(table).orElse("")
                : files.texts().getOrDefault(requireNonNull(places.get(table)).file(), "");
        broken.putIfAbsent(table, new UnreadModels.Broken(mistake, text));
    }

    /** Returns the name that a model's path gives it. Folders below the schema's only sort files. */
    static String tableOf(String file) {
        String path = file.substring(ProjectFiles.MODELS.length(), file.lastIndexOf('.'));
        int slash = path.indexOf('/');
        return slash < 0 ? path : path.substring(0, slash) + "." + FilePattern.nameOf(path);
    }

    /** The files are parsed side by side, and their mistakes are noted in their order. */
    private void readModels(SqlDialect dialect, QueryReader queries) {
        Map<String, String> models = files.in(ProjectFiles.MODELS);
        files.unreadable().keySet().forEach(file -> models.put(file, ""));
        if (!skipped.isEmpty()) {
            models.keySet()
                    .removeIf(file -> TableName.tryParse(tableOf(file))
                            .filter(skipped::contains)
                            .isPresent());
        }
        Executor threads = models.size() < MANY_MODELS ? Runnable::run : PARSERS;
        Map<String, CompletableFuture<ModelReader.Draft>> parsed = new LinkedHashMap<>();
        models.forEach((file, text) -> {
            try {
                TableName name = claim(tableOf(file), new FileLine(file, 1));
                Optional.ofNullable(files.unreadable().get(file)).ifPresent(problem -> {
                    throw new UserError(problem);
                });
                parsed.put(
                        file,
                        CompletableFuture.supplyAsync(
                                () -> PythonFiles.isPython(file)
                                        ? new PythonReader(files, queries, calendar).read(name, file, text)
                                        : ModelReader.read(name, file, text, dialect, queries, calendar),
                                threads));
            } catch (UserError e) {
                parsed.put(file, CompletableFuture.failedFuture(e));
            }
        });
        CompletableFuture.allOf(parsed.values().toArray(CompletableFuture<?>[]::new))
                .exceptionally(any -> null)
                .join();
        parsed.forEach((file, draft) -> {
            try {
                drafts.put(Futures.await(draft).model().name(), Futures.await(draft));
            } catch (UserError e) {
                mistakes.add(Failure.messageOf(e));
                Optional<TableName> name = TableName.tryParse(tableOf(file)).filter(places::containsKey);
                if (name.filter(table -> sources.containsKey(table) || definitions.containsKey(table))
                        .isPresent()) {
                    throw e;
                }
                name.ifPresent(table -> leaveOut(table, Failure.messageOf(e)));
            }
        });
    }

    private void readSource(YamlValue entry, QueryReader queries) {
        TableName name = claim(entry.name(), entry.place());
        if (entry.get("delta").isGiven()) {
            definitions.put(name, ExternalTable.read(name, entry));
            return;
        }
        Source source = SourceReader.read(name, entry, queries, calendar);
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

    /** @param readers the tables that wait for this one. After a mistake, the last of them is the one that has it */
    private void link(TableName name, List<TableName> readers, Globals globals) {
        ModelReader.Draft draft = drafts.get(name);
        if (broken.containsKey(name)) {
            readers.add(name);
            throw new UserError(requireNonNull(broken.get(name)).mistake());
        }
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
        Model linked = new ModelLinker(draft, definitions, globals, calendar).link();
        Source source = sources.get(name);
        TableDefinition definition =
                source == null ? linked : source.with(source.landing(), source.feed(), source.intake(), linked.reads());
        checkHours(definition, zone);
        definitions.put(name, definition);
        readers.remove(name);
    }

    /** Marks the models through which the order of a file's rows can reach a query that depends on it. A merge and an scd2 are read in the order of their keys. */
    private void passOrderOn() {
        List<TableName> readersFirst = new ArrayList<>(definitions.keySet());
        Collections.reverse(readersFirst);
        for (TableName name : readersFirst) {
            if (definitions.get(name) instanceof Model reader
                    && !reader.isView()
                    && reader.reads().rowOrder() != ModelReads.RowOrder.IGNORED) {
                reader.reads().inputs().forEach(input -> {
                    if (definitions.get(input) instanceof Model model
                            && !model.kind().needsKey()) {
                        definitions.put(
                                input,
                                model.with(model.schedule(), model.reads().passingOrderOn()));
                    }
                });
            }
        }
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

    static ZoneId zone(String name) {
        if (!ZoneId.getAvailableZoneIds().contains(name)) {
            throw new UserError(Words.quote(name) + " is not a time zone, such as UTC or Europe/Berlin."
                    + Words.suggest(name, ZoneId.getAvailableZoneIds()));
        }
        return ZoneId.of(name);
    }
}
