package dev.varve.command.query;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.Grants;
import dev.varve.project.Macro;
import dev.varve.project.Model;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lets a user's SQL name the lake's tables and the project's views. Only those that it may name are opened. */
public final class QueryTables {
    private final Workspace workspace;
    private final EmbeddedSession session;
    private final Optional<Slice> asOf;
    private final QueriedLake lake;
    private final BiConsumer<TableName, String> warnings;
    private final Map<TableName, Failure> unusable = new HashMap<>();

    /**
     * @param asOf read the tables as a snapshot model would at this slice; {@link Slice#WHOLE} for the latest
     * @param warnings takes each with the table that it is about
     */
    public QueryTables(
            QueriedLake lake, EmbeddedSession session, Optional<Slice> asOf, BiConsumer<TableName, String> warnings) {
        this.warnings = warnings;
        this.workspace = lake.workspace();
        this.session = session;
        this.asOf = asOf;
        this.lake = lake;
    }

    /** Runs something that uses the text, and explains a table that it misses. */
    public <T> T with(SqlText given, Function<String, T> use) {
        SqlText text = InformationSchema.renamedIn(given);
        List<Macro> macros = workspace.project().globals().calledBy(text);
        Set<TableName> named = named(text);
        Set<String> words = new HashSet<>(text.names());
        for (Macro macro : macros) {
            named.addAll(macro.tables());
            words.addAll(macro.definition().names());
        }
        // A macro may read a table in ways that the query's own conditions do not bound.
        define(
                named,
                words,
                () -> macros.isEmpty() && words.contains("where")
                        ? workspace.services().embedded().bounds(text)
                        : List.of());
        InformationSchema.namedIn(given)
                .forEach(view ->
                        session.define(view, informationSchema(Grants.ALL).select(view)));
        try {
            return use.apply(bound(text));
        } catch (QueryFailure e) {
            throw explained(e);
        }
    }

    /**
     * Defines tables and views, with all that those views read.
     *
     * @param words all names that the query has
     * @param bounds what the query's conditions say of the rows that it needs
     */
    void define(Set<TableName> named, Set<String> words, Supplier<List<ColumnBound>> bounds) {
        List<Model> views = viewsBehind(named);
        Set<String> allWords = new HashSet<>(words);
        views.forEach(view -> allWords.addAll(view.query().names()));
        if (allWords.containsAll(Set.of("at", "time", "zone")) || allWords.contains("timezone")) {
            // The result is a time of another zone's clock, so the project's zone would make it a wrong instant.
            session.keepZonelessTimes();
        }
        List<ColumnBound> known = views.isEmpty() && asOf.isEmpty() ? bounds.get() : List.of();
        define(named, views, table -> rows(table, known).only(column -> isShown(column, allWords)));
    }

    private void define(Set<TableName> named, List<Model> views, Function<TableName, Relation> rows) {
        Stream.concat(named.stream(), views.stream().flatMap(view -> view.reads().inputs().stream()))
                .distinct()
                .filter(table -> viewNamed(table).isEmpty())
                .forEach(table -> define(table, () -> rows.apply(table).select()));
        views.forEach(view -> define(view.name(), () -> {
            lake.requireKnown(view);
            if (view.dialect() != SqlDialect.DUCKDB) {
                throw new Failure(
                        "%s is a view in Spark's dialect, and this query runs on DuckDB. To query it, store it with kind: table."
                                .formatted(view.name()));
            }
            return Sql.userSql(bound(view.query().sql()));
        }));
        // At an earlier moment, a view that has been renamed since answers to its present name too.
        named.forEach(name -> viewNamed(name)
                .filter(view -> !view.name().equals(name))
                .ifPresent(view -> define(name, () -> {
                    lake.requireKnown(view);
                    return Sql.userSql(bound(view.query().sql()));
                })));
    }

    private Optional<Model> viewNamed(TableName name) {
        return workspace.project().definitions().get(name) instanceof Model model && model.isView()
                ? Optional.of(model)
                : Optional.empty();
    }

    /** Returns the views among these tables, each after those that it reads. */
    List<Model> viewsBehind(Set<TableName> tables) {
        return workspace.project().models().stream()
                .filter(model -> tables.stream()
                        .flatMap(name -> viewNamed(name).stream())
                        .anyMatch(view -> view.name().equals(model.name())))
                .flatMap(view -> Stream.concat(view.reads().views().stream(), Stream.of(view)))
                .distinct()
                .toList();
    }

    /** Returns the columns that {@link #define} would give a table or a view, without opening a file. */
    Schema columnsOf(TableName table, Set<String> words) {
        if (viewNamed(table).isEmpty()) {
            return opened(table).schema().filter(column -> isShown(column, words));
        }
        return Optional.ofNullable(columnsOfViews(Set.of(table), words).get(table))
                .orElseThrow(() -> new Failure("The view " + table + " cannot be bound. varve sql says why."));
    }

    private boolean isShown(String column, Set<String> words) {
        return asOf.isEmpty() || !SystemColumns.includes(column) || words.contains(column);
    }

    /** Returns why a table could not be defined, if it could not. */
    Optional<Failure> whyUnusable(TableName table) {
        return Optional.ofNullable(unusable.get(table));
    }

    InformationSchema informationSchema(Grants grants) {
        return new InformationSchema(workspace, grants, lake::version, views -> columnsOfViews(views, Set.of()));
    }

    /** Binds views to inputs without rows, so that no file is opened. One that cannot be bound is left out. */
    private Map<TableName, Schema> columnsOfViews(Set<TableName> views, Set<String> words) {
        Set<String> allWords = Stream.concat(
                        words.stream(), viewsBehind(views).stream().flatMap(view -> view.query().names().stream()))
                .collect(toSet());
        try (EmbeddedSession other = session.sibling()) {
            other.keepZonelessTimes();
            QueryTables empty = new QueryTables(lake, other, asOf, warnings);
            empty.define(views, viewsBehind(views), table -> Relation.empty(empty.columnsOf(table, allWords)));
            return views.stream()
                    .filter(view -> empty.whyUnusable(view).isEmpty())
                    .collect(toMap(
                            view -> view,
                            view -> other.prepareForDisplay("FROM " + Sql.name(view))
                                    .schema()));
        }
    }

    /** Returns the values of {@code $slice}, {@code $start} and {@code $end}, if there is a slice. */
    Map<String, String> sliceParameters() {
        return asOf.map(slice -> ResolvedModel.parameters(slice, workspace.zone()))
                .orElse(Map.of());
    }

    /** Returns the text with its literals, and defines the macros that it calls. */
    private String bound(SqlText text) {
        lake.requireKnown(text);
        Map<String, String> parameters = workspace.project().globals().literalsWith(sliceParameters());
        List<Macro> macros = workspace.project().globals().calledBy(text);
        Stream.concat(Stream.of(text), macros.stream().map(Macro::definition))
                .flatMap(sql -> sql.parameters().stream())
                .filter(parameter -> !parameters.containsKey(parameter.name()))
                .findFirst()
                .ifPresent(parameter -> {
                    throw new Failure(parameter.text()
                            + " has no value here. With --as-of and a slice, $slice, $start and $end have.");
                });
        for (Macro macro : macros) {
            macro.tables().stream()
                    .map(unusable::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(failure -> {
                        throw failure;
                    });
            QueryBinder.define(session, macro, parameters);
        }
        return text.bind(parameters);
    }

    /** Returns every table whose name appears in the text. The word may be a column's name instead, so a table that cannot be read is not an error yet. */
    private Set<TableName> named(SqlText text) {
        List<SqlText.Token> tokens = text.tokens();
        Set<TableName> named = new TreeSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            boolean qualified = i >= 2 && tokens.get(i - 1).is(".");
            TableName.tryParse((qualified ? tokens.get(i - 2).name() + "." : "")
                            + tokens.get(i).name())
                    .ifPresent(named::add);
        }
        named.retainAll(workspace.tables().all());
        return named;
    }

    private void define(TableName table, Supplier<String> select) {
        try {
            session.define(table, select.get());
        } catch (Failure e) {
            unusable.put(table, e);
        }
    }

    private TableSnapshot opened(TableName name) {
        TableSnapshot table = lake.version(name);
        if (table.schema().hasZonelessTimes()) {
            session.keepZonelessTimes();
        }
        return table;
    }

    private Relation rows(TableName name, List<ColumnBound> bounds) {
        TableSnapshot table = opened(name);
        if (asOf.isEmpty()) {
            return session.scan(workspace.catalog().scan(table, FileSkipping.files(table, bounds, session)));
        }
        Input input = Input.of(workspace.project(), name);
        Window window = Window.asOf(asOf.get().end(workspace.zone()));
        boolean isLatest = table.version() == workspace.catalog().snapshot(name).version();
        InputTimeline timeline = new InputTimeline(
                input,
                table.state(),
                isLatest ? Planner.of(workspace).blockers().to(name) : BlockedSlices.NONE,
                workspace.zone());
        timeline.read(window).newest().filter(Receipt::isDropped).ifPresent(dropped -> {
            throw new Failure("%s was dropped by keep. Choose one of %s."
                    .formatted(
                            dropped.slice().in(name), Slice.fold(table.state().slices())));
        });
        boolean orphan = table.isManaged() && workspace.project().writerOf(name).isEmpty();
        if (orphan) {
            throw new Failure(name + " is an orphan, so nothing says how to read it as of a slice. Leave out --as-of.");
        }
        doubt(timeline, window, asOf.get()).ifPresent(doubt -> warnings.accept(name, doubt));
        return InputRows.in(
                window, input, session.scan(workspace.catalog().scan(table, table.files(timeline.slices(window)))));
    }

    /** Returns a warning where a model's read would be blocked, or would fall back to an earlier delivery. */
    private Optional<String> doubt(InputTimeline timeline, Window window, Slice slice) {
        Input input = timeline.input();
        Optional<Slice> newest = timeline.read(window).newest().map(Receipt::slice);
        boolean readsOne = input.semantics() == Input.Semantics.FULL;
        Optional<Blocker> failure = timeline.blocker(window).filter(blocker -> blocker.isFailure());
        if (failure.isPresent()) {
            return Optional.of("%s is read %s, because %s. See varve status."
                    .formatted(
                            input.table(),
                            readsOne && newest.isPresent() ? "as of " + newest.get() : "without its latest changes",
                            failure.get().why()));
        }
        if (!readsOne || slice.isWhole()) {
            return Optional.empty();
        }
        if (newest.isEmpty()) {
            return Optional.of("%s has nothing up to %s, and reads as empty.".formatted(input.table(), slice));
        }
        return newest.get().end(workspace.zone()).isAfter(slice.start(workspace.zone()))
                ? Optional.empty()
                : Optional.of("%s has no %s for %s, so an earlier one is used (%s)."
                        .formatted(
                                input.table(), input.loaded().isPresent() ? "delivery" : "slice", slice, newest.get()));
    }

    private RuntimeException explained(QueryFailure failure) {
        Optional<TableName> missing = failure.missingTable().flatMap(TableName::tryParse);
        if (missing.isEmpty()) {
            return failure;
        }
        return unusable.entrySet().stream()
                .filter(entry -> entry.getKey().table().equals(missing.get().table()))
                .findFirst()
                .map(entry -> entry.getValue() instanceof QueryFailure inner
                        ? explainedView(entry.getKey(), inner)
                        : entry.getValue())
                .orElseGet(() -> new UserError("There is no table " + missing.get() + "."
                        + Words.suggestOrList(missing.get(), workspace.tables().all())));
    }

    private RuntimeException explainedView(TableName view, QueryFailure failure) {
        unusable.remove(view);
        return failure.missingTable().isPresent()
                ? explained(failure)
                : new Failure("Cannot read " + view + ": " + failure.getMessage(), failure);
    }
}
