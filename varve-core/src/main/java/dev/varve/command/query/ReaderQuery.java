package dev.varve.command.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.engine.duckdb.ConfinedSession;
import dev.varve.lake.engine.duckdb.QueryReach;
import dev.varve.lake.workspace.Workspace;
import dev.varve.project.Grants;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.spi.Dialect;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A query from someone who may see some tables, and nothing else. Three guards stand behind each other. The parse tree may name only granted
 * tables and harmless functions. All that a view reads lies in a catalog whose name the query cannot know. And the database can open no other files.
 *
 * <p>No message tells a table that is not granted from one that does not exist.
 */
public final class ReaderQuery {
    private final Workspace workspace;
    private final ConfinedSession confined;
    private final Grants grants;
    private final List<String> searchPath;
    private final QueryTables tables;

    /** @param searchPath the schemas in which a name without one is sought. If there are none, such a name must be the default schema's or unique */
    public ReaderQuery(
            Workspace workspace, ConfinedSession confined, Grants grants, List<String> searchPath, QueryTables tables) {
        this.workspace = workspace;
        this.confined = confined;
        this.grants = grants;
        this.searchPath = searchPath;
        this.tables = tables;
        // A client shows an instant in its own zone, which would move the start of a month into the month before.
        confined.session().keepZonelessTimes();
    }

    /** Returns the warning that a table falls back. The owner's names what has failed upstream, and why. */
    public static String fallback(Grants grants, TableName table) {
        return "%s has nothing for that slice, or its latest rows have failed. It is read as it was before, or as empty if it had no rows then."
                .formatted(grants.cover(table) ? table : "An input of a view");
    }

    public Relation prepare(SqlText given, Optional<Explain> explain, Optional<Dialect> dialect) {
        SqlText quoted = given.replacing(at -> given.has(at, TableName.DEFAULT_SCHEMA, ".")
                ? Optional.of(Sql.name(TableName.DEFAULT_SCHEMA))
                : Optional.empty());
        SqlText bound = new SqlText(quoted.bind(tables.sliceParameters()));
        return prepare(
                dialect.map(other -> new SqlText(other.translate(bound, new GrantedLake(bound.names()))))
                        .orElse(bound),
                explain);
    }

    private final class GrantedLake implements Dialect.Lake {
        private final Set<String> words;

        GrantedLake(Set<String> words) {
            this.words = words;
        }

        @Override
        public JsonNode parse(String query) {
            return confined.parse(new SqlText(query));
        }

        @Override
        public Optional<Dialect.Table> find(List<String> name) {
            return ReaderQuery.this.find(withoutCatalog(name)).map(table -> {
                try {
                    return new Dialect.Table(
                            tables.columnsOf(table, words).filter(grants::coverColumn),
                            !tables.viewsBehind(Set.of(table)).isEmpty());
                } catch (Failure e) {
                    throw unusable(table, e);
                }
            });
        }

        @Override
        public RuntimeException noTable(List<String> name) {
            return ReaderQuery.this.noTable(String.join(".", withoutCatalog(name)));
        }

        @Override
        public void set(String setting, String value) {
            confined.set(setting, value);
        }
    }

    private static QueryFailure unusable(TableName table, Failure cause) {
        return new QueryFailure(
                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                table
                        + " cannot be read: it is not built, is damaged, or has no rows for that time. The lake's owner can tell which.",
                cause);
    }

    private Relation prepare(SqlText given, Optional<Explain> explain) {
        SqlText text = runnable(given);
        QueryReach reach = confined.reach(text);
        reach.forbidden().stream().findFirst().ifPresent(what -> {
            throw forbidden("use " + what);
        });
        Set<TableName> listings = InformationSchema.namedIn(given);
        Map<List<String>, TableName> named = resolve(reach.tables(), listings);
        Set<TableName> read = new TreeSet<>(named.values());
        if (explain.isPresent() && (explain.get().analyze() || read.stream().anyMatch(this::hidesSomething))) {
            throw forbidden(
                    explain.get().analyze()
                            ? "use EXPLAIN ANALYZE, which names files"
                            : "see the plan of a view whose inputs are not granted");
        }
        tables.define(read, text.names(), () -> boundsOf(reach.bounds(), named));

        Map<List<String>, String> views = new HashMap<>();
        named.forEach((name, table) -> {
            tables.whyUnusable(table).ifPresent(failure -> {
                throw unusable(table, failure);
            });
            // OFFSET keeps the query's conditions away from the rows that a view leaves out, whose values an error
            // could quote.
            views.put(
                    name,
                    "SELECT %s FROM %s%s"
                            .formatted(
                                    Grants.visibleColumns(),
                                    confined.hidden(table),
                                    hidesSomething(table) ? " OFFSET 0" : ""));
        });
        listings.forEach(view -> views.put(
                List.of(view.schema(), view.table()),
                tables.informationSchema(grants).select(view)));
        try {
            return confined.expose(views, text.text());
        } catch (QueryFailure e) {
            throw e.missingTable().isPresent() ? noTable(e.missingTable().get().toLowerCase(Locale.ROOT)) : e;
        }
    }

    /** Returns the text that the engine gets. The project's variables and macros are not the reader's. */
    private static SqlText runnable(SqlText given) {
        SqlText text = InformationSchema.renamedIn(given);
        text.parameters().stream().findFirst().ifPresent(parameter -> {
            throw new UserError(SqlState.UNDEFINED_PARAMETER, parameter.text() + " has no value here.");
        });
        return text;
    }

    /** Returns the granted table for each name. A name of one part that has none may be a CTE's, which the engine knows best. */
    private Map<List<String>, TableName> resolve(Set<List<String>> names, Set<TableName> listings) {
        Map<List<String>, TableName> named = new LinkedHashMap<>();
        for (List<String> written : names) {
            List<String> name = withoutCatalog(written);
            String text = String.join(".", name);
            Optional<TableName> found = find(name);
            found.ifPresent(table -> named.put(name, table));
            if (found.isEmpty()
                    && (name.size() == 1
                            ? QueryReach.isEngines(text)
                            : parsed(name).filter(listings::contains).isEmpty())) {
                throw noTable(text);
            }
        }
        return named;
    }

    private static List<String> withoutCatalog(List<String> name) {
        return name.size() == 3 && name.get(0).equals(ConfinedSession.CATALOG) ? name.subList(1, 3) : name;
    }

    private static Optional<TableName> parsed(List<String> name) {
        return TableName.tryParse(String.join(".", name))
                .filter(any -> name.stream().noneMatch(part -> part.contains(".")));
    }

    private Optional<TableName> find(List<String> name) {
        if (name.size() > 1 || parsed(name).isEmpty()) {
            return parsed(name).filter(this::isThere);
        }
        List<TableName> found = candidates(name.get(0));
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private boolean isThere(TableName table) {
        return grants.cover(table)
                && (workspace.project().definition(table).isPresent()
                        || workspace.catalog().tryToRead(table).isPresent()
                        || workspace.catalog().snapshot(table).exists());
    }

    /** Returns the granted tables that a name without a schema may mean. */
    private List<TableName> candidates(String table) {
        List<TableName> first = (searchPath.isEmpty() ? List.of(TableName.DEFAULT_SCHEMA) : searchPath)
                .stream()
                        .flatMap(schema -> TableName.tryParse(schema + "." + table).stream())
                        .filter(this::isThere)
                        .limit(1)
                        .toList();
        return first.isEmpty() && searchPath.isEmpty()
                ? granted().stream()
                        .filter(other -> other.table().equals(table))
                        .toList()
                : first;
    }

    private List<TableName> granted() {
        return workspace.tables().all().stream().filter(grants::cover).toList();
    }

    private boolean hidesSomething(TableName table) {
        return tables.viewsBehind(Set.of(table)).stream()
                .flatMap(view -> Stream.concat(Stream.of(view.name()), view.reads().inputs().stream()))
                .anyMatch(input -> !grants.cover(input));
    }

    /** A bound is for a name that stands only once in the query, so its last part tells which table is meant. */
    private static List<ColumnBound> boundsOf(List<ColumnBound> bounds, Map<List<String>, TableName> named) {
        return bounds.stream()
                .flatMap(bound -> named.values().stream()
                        .filter(table -> table.table().equals(bound.table().table()))
                        .map(table -> new ColumnBound(
                                table, bound.column(), bound.lowest(), bound.highest(), bound.textual())))
                .toList();
    }

    private UserError noTable(String name) {
        List<TableName> several = name.contains(".") ? List.of() : candidates(name);
        return new UserError(
                SqlState.UNDEFINED_TABLE,
                several.size() > 1
                        ? "%s may be any of %s. Name its schema.".formatted(name, Words.list(several))
                        : "There is no table " + name + " that you may read." + Words.suggestOrList(name, granted()));
    }

    private static UserError forbidden(String what) {
        return new UserError(SqlState.INSUFFICIENT_PRIVILEGE, "A reader cannot " + what + ".");
    }

    /** Returns an error as the reader may hear it. Only what the engine or this class says of the query itself passes. The cause keeps the rest. */
    public static RuntimeException reword(RuntimeException problem, ConfinedSession confined) {
        String message = Failure.messageOf(problem);
        SqlState state = problem instanceof SqlState.Carrier carrier
                ? carrier.state().orElse(SqlState.IO_ERROR)
                : SqlState.IO_ERROR;
        if (state == SqlState.UNDEFINED_FUNCTION || state == SqlState.UNDEFINED_OBJECT) {
            // The engine's suggestion may be the name of a macro.
            return confined.revealsSomething(message)
                    ? new QueryFailure(state, message.substring(0, message.indexOf('!') + 1), problem)
                    : problem;
        }
        if (state == SqlState.OUT_OF_MEMORY) {
            return new QueryFailure(state, "The query needs more memory than one may take.", problem);
        }
        if (state == SqlState.IO_ERROR || state == SqlState.INTERNAL_ERROR || confined.revealsSomething(message)) {
            return new QueryFailure(
                    SqlState.IO_ERROR, "The lake could not be read. Try again, or tell its owner.", problem);
        }
        return problem;
    }
}
