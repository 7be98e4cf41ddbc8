package dev.varve.pipeline.bind;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.FullSqlSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.project.FileLine;
import dev.varve.project.LocatedFailure;
import dev.varve.project.Macro;
import dev.varve.project.Model;
import dev.varve.project.PythonCode;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Defines in a session all that a model's SQL names, and binds that SQL. An error names the file and the line. */
public final class QueryBinder {
    private static final Pattern QUOTED = Pattern.compile("[\"`]([^\"`]+)[\"`]");

    private static final Pattern UNKNOWN_NAME =
            Pattern.compile("(?i)referenced|does not have a column|UNRESOLVED_COLUMN");

    private final EngineSession session;
    private final ResolvedModel resolved;
    private final Map<String, String> literals;

    /** @param parameters literals, by name, besides the variables */
    public QueryBinder(EngineSession session, ResolvedModel resolved, Map<String, String> parameters) {
        this.session = session;
        this.resolved = resolved;
        this.literals = session.inDialect(resolved.globals().literalsWith(parameters));
    }

    public Model model() {
        return resolved.model();
    }

    public EngineSession session() {
        return session;
    }

    /** Defines the inputs as these rows, and the views over them. */
    public QueryBinder over(Map<TableName, Relation> inputs) {
        inputs.forEach((table, rows) -> {
            try {
                session.define(table, rows.only(resolved::sees).select());
            } catch (QueryFailure e) {
                throw new Failure("Cannot read %s as its settings say: %s".formatted(table, e.getMessage()), e);
            }
        });
        model().reads().views().forEach(this::define);
        return this;
    }

    public void define(Model view) {
        try {
            session.define(view.name(), bound(view.query().sql()));
        } catch (QueryFailure e) {
            throw located(view.place(), view.query().sql(), e);
        }
    }

    /** Returns the model's query, with its declared types. */
    public Relation query() {
        try {
            return declared(session.prepare(bound(model().query().sql())));
        } catch (QueryFailure e) {
            throw located(model().place(), model().query().sql(), e);
        }
    }

    /** Returns what a Python model sees of each input, by its name for it. */
    public Map<String, Relation> pythonInputs() {
        Map<String, Relation> inputs = new LinkedHashMap<>();
        PythonCode.inputs(model().query().sql()).forEach((name, select) -> {
            try {
                inputs.put(name, session.prepare(bound(select)));
            } catch (QueryFailure e) {
                throw new LocatedFailure(
                        model().placeOf("inputs"),
                        "of " + name + ": "
                                + Failure.messageOf(e)
                                        .replaceFirst(
                                                "^Binder Error: Referenced column (.*) not found in FROM clause!",
                                                "it has no column $1.")
                                        .replace("Candidate bindings", "It has"),
                        e);
            }
        });
        return inputs;
    }

    /** Returns the literals that a Python model sees: those of its slice, and the variables that it lists. */
    Map<String, String> pythonValues() {
        Map<String, String> seen = new TreeMap<>(literals);
        seen.keySet()
                .removeIf(name -> resolved.globals().variables().containsKey(name)
                        && !model().query().sql().hasAny("$" + name));
        return seen;
    }

    /** Gives the query's rows their declared types. */
    public Relation declared(Relation rows) {
        requireRenamed(rows.schema());
        resolved.previous().ifPresent(own -> requireDeclared(own.input(), rows.schema()));
        return model().options().types().columns().isEmpty() ? rows : inDeclaredTypes(rows);
    }

    /**
     * Returns the model's query for a lateral join over many slices, unless it is not sure to give there what it gives for each.
     *
     * @param inputs what a slice sees of each
     * @param ofSlice expressions in place of the literals of one slice
     */
    public Optional<String> lateral(Map<TableName, Relation> inputs, Map<String, String> ofSlice) {
        Map<String, String> values = resolved.globals().literalsWith(ofSlice);
        List<String> ctes = new ArrayList<>();
        BiConsumer<String, String> define =
                (name, select) -> ctes.add(Sql.name(name) + " AS NOT MATERIALIZED " + Sql.group(select));
        inputs.forEach((table, rows) ->
                define.accept(table.toString(), rows.only(resolved::sees).select()));
        for (Model each : Stream.concat(model().reads().views().stream(), Stream.of(model()))
                .toList()) {
            SqlText sql = each.query().sql();
            Optional<SqlText> nested = resolved.globals().calledBy(sql).stream()
                            .allMatch(macro -> macro.isExpression() && !namesItsSlice(macro.definition()))
                    ? ((EmbeddedSession) session).lateral(sql, nesting(each))
                    : Optional.empty();
            if (nested.isEmpty()) {
                return Optional.empty();
            }
            define.accept(
                    each.isView() ? each.name().toString() : "v$query",
                    nested.get().bind(values));
        }
        return Optional.of("WITH %s FROM \"v$query\"".formatted(String.join(", ", ctes)));
    }

    private Set<EmbeddedSession.Nesting> nesting(Model query) {
        return Stream.concat(
                        Stream.of(EmbeddedSession.Nesting.VIEW).filter(any -> query.isView()),
                        Stream.of(EmbeddedSession.Nesting.NAMES_ITS_SLICE)
                                .filter(any -> resolved.queries()
                                        .anyMatch(each ->
                                                namesItsSlice(each.query().sql()))))
                .collect(toSet());
    }

    /** Returns whether some SQL has a parameter that differs from slice to slice. */
    public boolean namesItsSlice(SqlText sql) {
        return sql.parameters().stream()
                .anyMatch(parameter -> !resolved.globals().variables().containsKey(parameter.name()));
    }

    /** An old name that the query still gives would mean one thing in old slices, and another in new ones. */
    private void requireRenamed(Schema output) {
        model().rules().was().columns().forEach((name, former) -> {
            Optional<String> kept = former.stream().filter(output::has).findFirst();
            if (!output.has(name) || kept.isPresent()) {
                throw new LocatedFailure(
                        model().placeOf("columns"),
                        kept.map(old ->
                                        "%s was %s, but the query still gives %2$s. Rename it in the query too, or remove was."
                                                .formatted(name, old))
                                .orElse("The query gives no column %s, which columns renames.%s"
                                        .formatted(
                                                name,
                                                Words.suggestOrList(
                                                        name, output.data().names()))));
            }
        });
    }

    /** The slice before lacks such a column, so its name would silently stand for another, as that of an outer query. */
    private void requireDeclared(Input own, Schema output) {
        List<String> hidden = output.data()
                .filter(name -> own.used().byQuery(name) && !own.declared().has(name))
                .names();
        if (!hidden.isEmpty()) {
            throw new LocatedFailure(
                    model().placeOf("columns"),
                    "The query may read %s of its own slice before, where it sees only the columns that are declared with a type. Declare each under columns, as in %s: %s."
                            .formatted(
                                    Words.list(hidden),
                                    hidden.get(0),
                                    output.type(hidden.get(0)).orElseThrow()));
        }
    }

    private Relation inDeclaredTypes(Relation rows) {
        Schema types = model().options().types();
        try {
            types.names().forEach(name -> rows.schema().require(name, "columns"));
        } catch (Failure e) {
            throw new LocatedFailure(model().placeOf("columns"), Failure.messageOf(e), e);
        }
        List<Column> columns = new ArrayList<>();
        List<String> values = new ArrayList<>();
        for (Column given : rows.schema().columns()) {
            ColumnType type = types.type(given.name()).orElse(given.type());
            columns.add(new Column(given.name(), type));
            values.add(Sql.exactCast(
                            Sql.name(given.name()),
                            given.type(),
                            type,
                            "%s is declared as %s. Round or cast it in the query, or declare another type, since this one would change the value "
                                    .formatted(given.name(), type))
                    + " AS " + Sql.name(given.name()));
        }
        return new Relation("SELECT %s FROM %s".formatted(String.join(", ", values), rows.from()), new Schema(columns));
    }

    /** Returns a user's SQL in brackets and with its literals, and defines the macros that it calls. */
    public String bound(SqlText sql) {
        for (Macro macro : resolved.globals().calledBy(sql)) {
            define((FullSqlSession) session, macro, literals);
        }
        return Sql.userSql(sql.bind(literals));
    }

    /** Returns some SQL, and the definitions of the macros that it calls. */
    public Stream<SqlText> withMacros(SqlText sql) {
        return Stream.concat(
                Stream.of(sql), resolved.globals().calledBy(sql).stream().map(Macro::definition));
    }

    /** Defines a macro, whose tables and other macros must be defined already. */
    public static void define(FullSqlSession session, Macro macro, Map<String, String> literals) {
        try {
            session.defineMacro(macro.definition().bind(literals));
        } catch (QueryFailure e) {
            throw new LocatedFailure(
                    macro.place().atLine(line(macro.definition(), e)),
                    "in the macro " + macro.name() + ": " + e.getMessage(),
                    e);
        }
    }

    private LocatedFailure located(FileLine file, SqlText sql, QueryFailure failure) {
        int line = line(sql, failure);
        // The engine expands a macro where it is called, and blames that line, or none.
        boolean mayBeInMacro = failure.line().isEmpty()
                || sql.calls().stream()
                        .anyMatch(call ->
                                resolved.globals().macros().containsKey(call.name()) && sql.line(call.start()) == line);
        return new LocatedFailure(
                file.atLine(line),
                failure.getMessage() + (mayBeInMacro ? macrosOf(sql) : "") + ownColumns(failure),
                failure);
    }

    /** Returns a sentence that names the macros which some SQL calls, or nothing. */
    public String macrosOf(SqlText sql) {
        List<String> macros = resolved.globals().calledBy(sql).stream()
                .map(macro -> "%s (%s)".formatted(macro.name(), macro.place()))
                .toList();
        return macros.isEmpty() ? "" : " The cause may lie in a macro that it calls: " + Words.list(macros) + ".";
    }

    private String ownColumns(QueryFailure failure) {
        return resolved.previous().isPresent()
                        && UNKNOWN_NAME.matcher(Failure.messageOf(failure)).find()
                ? " Of its own slice before, a query sees only the columns that are declared with a type under columns."
                : "";
    }

    /** Where the engine names no line, this takes that of the first name which its message quotes, or else the first. */
    private static int line(SqlText sql, QueryFailure failure) {
        if (failure.line().isPresent()) {
            return Math.min(failure.line().getAsInt(), sql.line(sql.text().length()));
        }
        return sql.line(QUOTED.matcher(Failure.messageOf(failure))
                .results()
                .flatMap(quoted ->
                        sql.tokens().stream().filter(token -> token.name().equalsIgnoreCase(quoted.group(1))))
                .findFirst()
                .orElse(sql.tokens().get(0))
                .start());
    }
}
