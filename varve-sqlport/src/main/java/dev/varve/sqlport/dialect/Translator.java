package dev.varve.sqlport.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.spi.Dialect;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Literals;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.PgType;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Translates one query. It holds what all parts of that need. */
final class Translator {
    private final Dialect.Lake lake;
    private final List<Parameter> parameters;
    private final Function<String, Optional<Expression>> ofSession;
    private final boolean hasLateral;
    private final Map<Integer, PgType> inferred = new HashMap<>();
    private final IdentityHashMap<JsonNode, Select> subqueries = new IdentityHashMap<>();
    private int aliases;

    /** @param ofSession gives the value of a function such as {@code current_user} */
    Translator(
            SqlText query,
            Dialect.Lake lake,
            List<Parameter> parameters,
            Function<String, Optional<Expression>> ofSession) {
        this.lake = lake;
        this.parameters = parameters;
        this.ofSession = ofSession;
        this.hasLateral = query.hasAny("lateral");
    }

    Dialect.Lake lake() {
        return lake;
    }

    Optional<Expression> ofSession(String function) {
        return ofSession.apply(function);
    }

    /** DuckDB's tree does not say which subquery is lateral, since it takes all as that. */
    boolean hasLateral() {
        return hasLateral;
    }

    String newAlias() {
        return "t$" + ++aliases;
    }

    /** Translates a subquery once, so that it is the same text where a GROUP BY repeats it. */
    Select subquery(JsonNode node, Scope scope) {
        Select known = subqueries.get(node);
        Select query = known != null ? known : new Selects(this).of(node, scope);
        subqueries.put(node, query);
        return query;
    }

    /** A parameter without a type keeps the one that its first use gives it. */
    Expression parameter(String name) {
        int number = name.matches("\\d{1,5}") ? Integer.parseInt(name) : 0;
        if (number < 1 || number > parameters.size()) {
            throw new UserError(SqlState.UNDEFINED_PARAMETER, "$" + name + " has no value here.");
        }
        Parameter value = parameters.get(number - 1);
        return value.type()
                .or(() -> Optional.ofNullable(inferred.get(number)))
                .map(type -> Literals.of(value, type))
                .orElseGet(() -> new Expression(
                        value.binary()
                                ? "NULL"
                                : Literals.of(value, PgType.TEXT).sql(),
                        PgType.UNKNOWN,
                        Optional.of(new Expression.Constant(
                                value, type -> inferred.putIfAbsent(number, type.unbounded())))));
    }

    List<Integer> parameterTypes() {
        return IntStream.range(0, parameters.size())
                .mapToObj(i -> parameters
                        .get(i)
                        .type()
                        .orElse(inferred.getOrDefault(i + 1, PgType.TEXT))
                        .oid())
                .toList();
    }
}
