package dev.varve.inspect;

import static java.util.stream.Collectors.toSet;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.QueryFailure;
import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.Obstacle;
import dev.varve.model.Timeline;
import dev.varve.project.Model;
import dev.varve.run.Obstacles;
import dev.varve.run.Workspace;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Bound;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.SqlDialect;
import dev.varve.value.SqlText;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import dev.varve.value.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lets a user's SQL name the lake's tables and the project's views. Only those that it may name are opened. */
public final class Catalog {
    private final Workspace workspace;
    private final EmbeddedSession session;
    private final Consumer<String> warnings;
    private final Optional<Slice> asOf;
    private final Function<TableName, TableSnapshot> versions;
    private final Map<TableName, Failure> unusable = new HashMap<>();

    /** @param asOf read the tables as a snapshot model would at this slice; {@link Slice#WHOLE} for the latest */
    public Catalog(
            Workspace workspace,
            EmbeddedSession session,
            Optional<Slice> asOf,
            Function<TableName, TableSnapshot> versions,
            Consumer<String> warnings) {
        this.warnings = warnings;
        this.workspace = workspace;
        this.session = session;
        this.asOf = asOf;
        this.versions = versions;
    }

    /** Runs something that uses the text, and explains a table that it misses. */
    public <T> T with(SqlText text, Function<String, T> use) {
        Set<TableName> named = named(text);
        List<Model> views = workspace.project().models().stream()
                .filter(model -> model.isView() && named.contains(model.name()))
                .flatMap(view -> Stream.concat(view.reads().views().stream(), Stream.of(view)))
                .distinct()
                .toList();
        Set<String> words = Stream.concat(text.names().stream(), views.stream().flatMap(view -> view.names().stream()))
                .collect(toSet());
        Map<String, String> parameters =
                asOf.map(slice -> Blueprint.parameters(slice, workspace.zone())).orElse(Map.of());
        // A view may read a table in ways that the query's own conditions do not bound.
        List<Bound> bounds = views.isEmpty() && asOf.isEmpty() && words.contains("where")
                ? workspace.services().embedded().bounds(text)
                : List.of();
        Stream.concat(named.stream(), views.stream().flatMap(view -> view.reads().inputs().stream()))
                .distinct()
                .filter(table -> views.stream().noneMatch(view -> view.name().equals(table)))
                .forEach(table -> define(
                        table,
                        () -> rows(table, bounds)
                                .only(column ->
                                        asOf.isEmpty() || !SystemColumns.includes(column) || words.contains(column))
                                .select()));
        views.forEach(view -> define(view.name(), () -> {
            if (view.dialect() != SqlDialect.DUCKDB) {
                throw new Failure(
                        "%s is a view in Spark's dialect, and this query runs on DuckDB. To query it, store it with kind: table."
                                .formatted(view.name()));
            }
            return bound(view.query(), parameters);
        }));
        try {
            return use.apply(bound(text, parameters));
        } catch (QueryFailure e) {
            throw explained(e);
        }
    }

    private static String bound(SqlText text, Map<String, String> parameters) {
        text.parameters().stream()
                .filter(parameter -> !parameters.containsKey(parameter.name()))
                .findFirst()
                .ifPresent(parameter -> {
                    throw new Failure(parameter.text()
                            + " has no value here. With --as-of and a slice, $slice, $start and $end have.");
                });
        return text.bind(parameters);
    }

    /** Any word, or two with a dot between, that is a table's name. It may be a column's too, so a table that cannot be read is no error yet. */
    private Set<TableName> named(SqlText text) {
        List<SqlText.Token> tokens = text.tokens();
        Set<TableName> named = new TreeSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            boolean qualified = i >= 2 && tokens.get(i - 1).is(".");
            TableName.tryParse((qualified ? tokens.get(i - 2).name() + "." : "")
                            + tokens.get(i).name())
                    .ifPresent(named::add);
        }
        named.retainAll(workspace.tables());
        return named;
    }

    private void define(TableName table, Supplier<String> select) {
        try {
            session.define(table, select.get());
        } catch (Failure e) {
            unusable.put(table, e);
        }
    }

    private Relation rows(TableName name, List<Bound> bounds) {
        workspace.stored(name);
        TableSnapshot table = versions.apply(name);
        if (table.schema().hasZonelessTimes()) {
            session.keepZonelessTimes();
        }
        if (asOf.isEmpty()) {
            return session.scan(workspace.lake().scan(table, Skipping.files(table, bounds, session)));
        }
        Input input = Input.of(workspace.project(), name);
        Window window = Window.asOf(asOf.get().end(workspace.zone()));
        boolean isLatest = table.version() == workspace.lake().snapshot(name).version();
        Timeline timeline = new Timeline(
                input, table.state(), isLatest ? Obstacles.of(workspace).to(name) : Map.of(), workspace.zone());
        timeline.read(window).newest().filter(Receipt::isDropped).ifPresent(dropped -> {
            throw new Failure("%s was dropped by keep. Choose one of %s."
                    .formatted(
                            dropped.slice().in(name), Slice.fold(table.state().slices())));
        });
        boolean orphan = table.isManaged() && workspace.project().writerOf(name).isEmpty();
        if (orphan) {
            throw new Failure(name + " is an orphan, so nothing says how to read it as of a slice. Leave out --as-of.");
        }
        doubt(timeline, window, asOf.get()).ifPresent(warnings);
        return InputRows.in(
                window, input, session.scan(workspace.lake().scan(table, table.files(timeline.slices(window)))));
    }

    /** A model would be blocked here, or be told that it falls back. */
    private Optional<String> doubt(Timeline timeline, Window window, Slice slice) {
        Input input = timeline.input();
        Optional<Slice> newest = timeline.read(window).newest().map(Receipt::slice);
        boolean readsOne = input.nature() == Input.Nature.FULL;
        Optional<Obstacle> failure =
                timeline.obstacle(window).filter(obstacle -> obstacle.cause() == Obstacle.Cause.FAILED);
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
                .orElseGet(() -> new Mistake(
                        "There is no table " + missing.get() + "." + Words.suggest(missing.get(), workspace.tables())));
    }

    private RuntimeException explainedView(TableName view, QueryFailure failure) {
        unusable.remove(view);
        return failure.missingTable().isPresent()
                ? explained(failure)
                : new Failure("Cannot read " + view + ": " + failure.getMessage(), failure);
    }
}
