package dev.varve.command.check;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.lake.python.Python;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.PythonQuery;
import dev.varve.pipeline.plan.QueryWarnings;
import dev.varve.project.Feed;
import dev.varve.project.LocatedFailure;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.PythonCode;
import dev.varve.project.RestatedPast;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.SourcesLock;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.SliceLayout;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Takes a project's tables in order, and binds each against the columns that its inputs would have after a run. It reads no stored rows. */
public final class ProjectChecker implements AutoCloseable {
    /**
     * @param problems each cause once
     * @param broken for each table that would fail by itself, why
     * @param unchecked those that read a table which is broken, or whose columns are not known
     */
    public record Result(
            List<Problem> problems, Map<TableName, String> broken, List<TableName> unchecked, List<String> warnings) {}

    private final Workspace workspace;
    private final Project project;
    private final Set<String> warnings = new TreeSet<>();
    private final KnownColumns known;
    private final Map<SqlDialect, EngineSession> sessions = new EnumMap<>(SqlDialect.class);
    private final Scratch scratch = Scratch.temporary();

    /** The columns of each model's table, as far as they have been found. */
    private final Map<TableName, Schema> built = new HashMap<>();

    private final Map<TableName, FrozenColumns> frozen = new HashMap<>();
    /** The Python models whose present code has given no columns yet. */
    private final Set<TableName> assumed = new HashSet<>();

    private final List<Problem> problems = new ArrayList<>();
    private final Set<TableName> unchecked = new LinkedHashSet<>();

    public ProjectChecker(Workspace workspace) {
        this.workspace = workspace;
        this.project = workspace.project();
        this.known = new KnownColumns(workspace, SourcesLock.read(project.root()), warnings::add);
    }

    /** Checks these tables, and all that they read, as today's queries would build it. */
    public Result checkWithInputs(Set<TableName> tables) {
        return check(Selectors.withInputs(project, tables));
    }

    /** Checks these tables alone, against what is stored of the others. */
    public Result check(Set<TableName> tables) {
        checkInOrder(tables);
        // The column that is missed may be in a file that has not been loaded, and looking at all of those takes time.
        if (!problems.isEmpty() && known.includePendingFiles()) {
            checkInOrder(tables);
        }
        Map<TableName, String> broken = new LinkedHashMap<>();
        problems.forEach(problem -> broken.merge(
                problem.table(), problem.place() + ": " + problem.message(), (one, other) -> one + " " + other));
        Set<List<?>> causes = new HashSet<>();
        List<Problem> distinct = problems.stream()
                .filter(problem -> causes.add(List.of(problem.place(), problem.message())))
                .toList();
        Set<TableName> reported = distinct.stream().map(Problem::table).collect(toSet());
        return new Result(
                distinct,
                broken,
                project.definitions().keySet().stream()
                        .filter(table ->
                                !reported.contains(table) && (unchecked.contains(table) || broken.containsKey(table)))
                        .toList(),
                List.copyOf(warnings));
    }

    private void checkInOrder(Set<TableName> tables) {
        Stream.of(built, frozen).forEach(Map::clear);
        problems.clear();
        unchecked.clear();
        Set<TableName> needed = project.withInputs(tables);
        for (TableDefinition definition : project.definitions().values()) {
            if (tables.contains(definition.name())) {
                check(definition);
            } else if (definition instanceof Model && needed.contains(definition.name())) {
                keepStored(definition.name());
            }
        }
    }

    private void keepStored(TableName table) {
        TableSnapshot stored = known.stored(table);
        if (stored.exists()) {
            built.put(table, stored.schema());
        }
    }

    /** Returns the columns of a table, without the system columns. For a model, they are known once it has been checked. */
    public Optional<Schema> columns(TableName table) {
        return project.definitions().get(table) instanceof Model
                ? Optional.ofNullable(built.get(table)).map(Schema::data)
                : known.of(table).map(KnownColumns.Known::schema);
    }

    /** Returns the columns of each table that no model builds, where they are known from more than a declaration. */
    public Map<TableName, Schema> columnsToLock() {
        Set<TableName> tables =
                new TreeSet<>(project.withInputs(project.definitions().keySet()));
        tables.removeIf(table -> project.definitions().get(table) instanceof Model || !table.equals(table.owner()));
        tables.forEach(known::of);
        known.includePendingFiles();
        Map<TableName, Schema> columns = new TreeMap<>();
        tables.forEach(table -> known.of(table)
                .filter(found -> !found.onlyDeclared() && SourcesLock.canHold(found.schema()))
                .ifPresentOrElse(
                        found -> columns.put(table, found.schema()),
                        () -> warnings.add(
                                "%s is not in %s, since its columns are not known, or cannot be written there."
                                        .formatted(table, SourcesLock.FILE))));
        return columns;
    }

    private void check(TableDefinition table) {
        RestatedPast.in(project, table)
                .ifPresent(problem -> problems.add(new Problem(table.name(), table.place(), problem)));
        if (table instanceof Source source) {
            source.feed().filter(feed -> feed.type() == Feed.Type.PYTHON).ifPresent(feed -> {
                try {
                    checkSyntax(feed.code(project.root()), "fetch");
                } catch (Failure e) {
                    problems.add(Problem.of(source.name(), source.placeOf("python"), e));
                }
            });
            ResolvedModel resolved = ResolvedModel.of(project, source.checksAsModel());
            Optional<KnownColumns.Known> columns = known.of(source.name());
            prepare(source, resolved)
                    .filter(any -> columns.isPresent())
                    .ifPresentOrElse(
                            check -> {
                                check.ofSource(
                                        source,
                                        untyped(columns.orElseThrow().schema().plus(source.systemColumns())));
                                report(source, check);
                            },
                            () -> unchecked.add(source.name()));
        } else if (table instanceof Model model) {
            check(model, ResolvedModel.of(project, model));
        } else if (known.of(table.name()).isEmpty()) {
            unchecked.add(table.name());
        }
    }

    private void check(Model model, ResolvedModel resolved) {
        // Without rows, such a pivot has no columns.
        boolean needsRows = resolved.queries()
                .anyMatch(query -> DuckDbEngine.pivotsOnRows(query.query().sql()));
        Optional<TableCheck> check = prepare(model, resolved).filter(any -> !needsRows);
        if (check.isEmpty()) {
            unchecked.add(model.name());
            if (needsRows && known.stored(model.name()).state().wasBuiltBy(resolved.recipe())) {
                keepStored(model.name());
            }
        } else if (model.isView()) {
            check.get().ofView();
        } else if (model.query().python().isPresent()) {
            checkPython(resolved, check.get());
        } else {
            check.get().ofModel(Optional.empty(), warnings::add).ifPresent(output -> accept(resolved, output));
        }
        check.ifPresent(done -> report(model, done));
    }

    /** The code is not run, so its columns are taken to be the declared and the stored ones. */
    private void checkPython(ResolvedModel resolved, TableCheck check) {
        Model model = resolved.model();
        TableSnapshot stored = known.stored(model.name());
        boolean isBuilt = stored.exists() && stored.state().wasBuiltBy(resolved.recipe());
        check.ofCode(() -> {
            if (!isBuilt) {
                checkSyntax(model.query().python().orElseThrow(), "model");
            }
        });
        Schema expected = PythonQuery.expectedColumns(model, stored);
        if (expected.columns().isEmpty()) {
            warnings.add("The columns of %s are not known. Declare them under columns, or run it once."
                    .formatted(model.name()));
            unchecked.add(model.name());
        } else if (check.problems().isEmpty()) {
            check.ofModel(Optional.of(expected), warnings::add).ifPresent(output -> accept(resolved, output));
        }
        if (!isBuilt) {
            assumed.add(model.name());
        }
    }

    private void checkSyntax(PythonCode code, String function) {
        try (Python.Call call = workspace.engines().python().open("check", workspace.zone())) {
            call.ask("check", code, Json.object().put("function", function), code.file(), () -> false);
        } catch (LocatedFailure e) {
            throw e;
        } catch (Failure e) {
            warnings.add("The syntax of Python is not checked. " + e.getMessage());
        }
    }

    private void accept(ResolvedModel resolved, Schema output) {
        Model model = resolved.model();
        Schema columns = output.plus(
                model.layout() == SliceLayout.HISTORY
                        ? Scd2Sql.columns(model.grain())
                        : model.tableGrain().column().stream().toList());
        Optional<FrozenColumns> older = model.schedule().freezeAfter().isEmpty()
                ? Optional.empty()
                : FrozenColumns.of(
                        resolved,
                        columns,
                        known.stored(model.name()),
                        workspace.engines().context(session(SqlDialect.DUCKDB), scratch));
        older.ifPresent(found -> frozen.put(model.name(), found));
        built.put(
                model.name(),
                columns.plus(older.map(found -> found.leftOver().columns()).orElse(List.of())));
        warnings.addAll(
                new QueryWarnings(resolved, input -> rows(input).orElseThrow().schema()).all());
        for (Input input : resolved.inputs()) {
            Optional.ofNullable(frozen.get(input.table()))
                    .ifPresent(found -> warnings.addAll(found.warningsFor(model.name(), input.used())));
        }
    }

    private void report(TableDefinition table, TableCheck check) {
        String doubt = Stream.concat(Stream.of(table.name()), table.reads().inputs().stream())
                .filter(input -> project.definitions().get(input) instanceof Source
                        && known.of(input)
                                .filter(KnownColumns.Known::onlyDeclared)
                                .isPresent())
                .map(input ->
                        " Only the declared columns of %s are known here. Where there is data, varve check --save records all."
                                .formatted(input))
                .findFirst()
                .or(() -> table.reads().inputs().stream()
                        .filter(assumed::contains)
                        .findFirst()
                        .map(input ->
                                " Only the declared and the stored columns of %s are known here. If its code gives more, declare them under columns, or run it."
                                        .formatted(input)))
                .orElse("");
        check.problems()
                .forEach(problem ->
                        problems.add(new Problem(problem.table(), problem.place(), problem.message() + doubt)));
    }

    /** Returns nothing if the table reads one that is missing or broken, or whose columns are not known. */
    private Optional<TableCheck> prepare(TableDefinition table, ResolvedModel resolved) {
        table.references().forEach((input, line) -> {
            if (project.writerOf(input).isEmpty()
                    && (known.of(input).isEmpty() || known.stored(input).isManaged())) {
                problems.add(
                        new Problem(table.name(), table.place().atLine(line), explainMissing(input, table.name())));
            }
        });
        Map<TableName, Relation> inputs = new LinkedHashMap<>();
        table.reads().inputs().forEach(input -> rows(input).ifPresent(rows -> inputs.put(input, rows)));
        Set<TableName> own = Stream.concat(Stream.of(table), table.reads().views().stream())
                .map(TableDefinition::name)
                .collect(toSet());
        boolean ready = inputs.size() == table.reads().inputs().size()
                && problems.stream().map(Problem::table).noneMatch(own::contains);
        return ready
                ? Optional.of(new TableCheck(table, resolved, inputs, session(table.dialect())))
                : Optional.empty();
    }

    private String explainMissing(TableName table, TableName reader) {
        if (known.stored(table).isManaged()) {
            return table + " is an orphan: nothing defines it any more. Restore its definition, or read another table.";
        }
        String suggestion = Words.suggest(
                table,
                project.definitions().keySet().stream()
                        .filter(other -> !other.equals(reader))
                        .toList());
        return "There is no table " + table + "."
                + (suggestion.isEmpty()
                        ? " If it is a free table, record it with varve check --save where the lake is."
                        : suggestion);
    }

    private Optional<Relation> rows(TableName table) {
        List<Column> slice = project.grainOf(table).column().stream().toList();
        if (!table.equals(table.owner())) {
            return project.writerOf(table).map(writer -> Relation.empty(SystemColumns.REJECTS.plus(slice)));
        }
        TableDefinition definition = project.definitions().get(table);
        if (definition instanceof Model) {
            return Optional.ofNullable(built.get(table)).map(Relation::empty);
        }
        return known.of(table).map(found -> {
            Schema schema = definition instanceof Source source
                    ? found.schema().plus(source.systemColumns()).plus(slice)
                    : found.schema().plus(slice);
            return found.loaded() ? Relation.empty(schema.mapTypes(ColumnType::stored)) : untyped(schema);
        });
    }

    /** Gives a column of unknown type as a bare null, with which any use binds. */
    private static Relation untyped(Schema schema) {
        return new Relation(
                schema.columns().stream()
                        .map(column -> (column.type() == Scalar.UNKNOWN ? "NULL" : Sql.literal(null, column.type()))
                                + " AS " + Sql.name(column.name()))
                        .collect(joining(", ", "SELECT ", " WHERE false")),
                schema.mapTypes(ColumnType::stored));
    }

    private EngineSession session(SqlDialect dialect) {
        return sessions.computeIfAbsent(dialect, any -> workspace.engines().session(dialect, workspace.zone()));
    }

    @Override
    public void close() {
        sessions.values().forEach(EngineSession::close);
        scratch.close();
    }
}
