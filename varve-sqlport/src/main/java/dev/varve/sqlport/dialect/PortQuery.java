package dev.varve.sqlport.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ColumnInfo;
import dev.varve.Internals;
import dev.varve.SqlRequest;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.sql.SqlText;
import dev.varve.spi.Dialect;
import dev.varve.sqlport.catalog.PgCatalog;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.Interval;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** One run of a query from the port. It is translated once the lake's tables are known, and then tells what its columns and parameters are. */
public final class PortQuery implements Dialect {
    /** The statements that show what Varve has and does, and that PostgreSQL lacks or answers in its own way. */
    private static final Set<String> VARVES = Set.of("show", "describe", "desc", "explain");

    /** What makes DuckDB's rules PostgreSQL's, for a query that reads no view of the project's. */
    private static final Map<String, String> FOR_THE_CATALOG = Map.of(
            "integer_division",
            "true",
            "default_null_order",
            "nulls_last_on_asc_first_on_desc",
            "ieee_floating_point_ops",
            "false");

    public record Column(String name, PgType type) {}

    private final List<Parameter> parameters;

    private final PgCatalog.Session session;
    private Optional<List<Column>> columns = Optional.empty();
    private List<Integer> parameterTypes = List.of();
    private boolean isOfCatalog;

    public PortQuery(List<Parameter> parameters, PgCatalog.Session session) {
        this.parameters = parameters;

        this.session = session;
    }

    /** Returns a statement as Varve is to get it. One of Varve's own has its parameters then, and needs no translation. */
    public SqlRequest request(SqlText statement) {
        boolean isVarves = statement.tokens().stream().limit(1).anyMatch(first -> VARVES.contains(first.name()));
        return isVarves
                ? SqlRequest.of(bound(PgCatalog.translate(statement, session).orElse(statement)))
                : Internals.inDialect(SqlRequest.of(statement.text()), this);
    }

    @Override
    public String translate(SqlText query, Lake lake) {
        Parameters.requireRoom(query, parameters);
        Optional<SqlText> ofCatalog = PgCatalog.translate(query, session);
        if (!session.followsPostgres()) {
            return bound(ofCatalog.orElse(query));
        }
        if (ofCatalog
                .filter(text -> !readsATable(lake.parse(text.text()), lake))
                .isPresent()) {
            FOR_THE_CATALOG.forEach(lake::set);
            isOfCatalog = true;
            return bound(ofCatalog.get());
        }
        if (PgCatalog.isReadBy(query)) {
            throw Refusals.unsupported("a query of both the catalog and the lake's tables");
        }
        Translator translator = new Translator(
                query, lake, parameters, name -> session.valueOf(name).map(Expression::text));
        Select select = new Selects(translator).of(lake.parse(Spellings.forParser(query)), Scope.EMPTY);
        List<Scope.Column> selected = select.under("q");
        columns = Optional.of(selected.stream()
                .map(column -> new Column(column.name(), column.value().type()))
                .toList());
        parameterTypes = translator.parameterTypes();
        return selected.stream().noneMatch(column -> column.value().type().wire() == WireType.INTERVAL)
                ? select.sql()
                : "SELECT %s FROM (%s) q"
                        .formatted(
                                Select.list(selected.stream()
                                        .map(column -> sendable(column.value()))
                                        .toList()),
                                select.sql());
    }

    private static Expression sendable(Expression value) {
        if (value.type().wire() != WireType.INTERVAL) {
            return value;
        }
        return Expression.of(
                value.type(),
                value.type().isArray()
                        ? "list_transform(#1, lambda item$: " + Interval.parts("item$") + ")"
                        : Interval.parts("#1"),
                value);
    }

    private static boolean readsATable(JsonNode tree, Lake lake) {
        return tree.findParents("table_name").stream()
                .anyMatch(table -> lake.find(Nodes.names(table.path("qualified_name"), "path").stream()
                                .map(part -> part.toLowerCase(Locale.ROOT))
                                .toList())
                        .isPresent());
    }

    /** In DuckDB's dialect, a parameter without a type is a quoted text, unless the statement casts it outright. */
    private String bound(SqlText query) {
        Map<Integer, PgType> casts = Parameters.casts(query);
        List<Parameter> typed = IntStream.range(0, parameters.size())
                .mapToObj(i -> parameters.get(i).oid() != 0
                        ? parameters.get(i)
                        : Optional.ofNullable(casts.get(i + 1))
                                .map(type -> new Parameter(
                                        type.oid(),
                                        parameters.get(i).value(),
                                        parameters.get(i).binary()))
                                .orElse(parameters.get(i)))
                .toList();
        parameterTypes = typed.stream()
                .map(parameter -> parameter.type().orElse(PgType.TEXT).oid())
                .toList();
        return Parameters.bind(query, typed).text();
    }

    public List<Integer> parameterTypes() {
        return parameterTypes;
    }

    /** @param found the columns as the engine has them */
    public List<Column> columns(List<ColumnInfo> found) {
        return columns.orElseGet(() -> found.stream()
                .map(column ->
                        new Column(isOfCatalog ? nameInCatalog(column.name()) : column.name(), typeOf(column.type())))
                .toList());
    }

    /** DuckDB names a call after its whole text. */
    private static String nameInCatalog(String name) {
        return name.replaceFirst("(?s)^(\\w+?)(_star)?\\(.*\\)$", "$1");
    }

    /** Only a scalar's spelling is parsed, since a struct's does not quote the names of its fields. The catalog's lists are arrays, and the lake's JSON. */
    private PgType typeOf(String type) {
        if (isOfCatalog
                && type.matches(
                        "array<\\w+>")) { // asyncpg knows only the arrays of texts and of object ids before it has read
            // the catalog.
            return type.equals("array<integer>")
                    ? PgType.of(WireType.OID).array()
                    : typeOf(type.replaceAll("array<|>", "")).array();
        }
        return type.contains("<") ? PgType.JSON : PgType.of(ColumnType.parse(type));
    }
}
