package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.project.ModelReads;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proves that what a merge's query gives for one key depends on no other key's rows of the input that it follows. Only then may the changed keys be computed alone.
 *
 * <p>Each select on the way must pass the key on as it is. An engine allows that beside an aggregate only if the key is grouped by, so aggregates need no test of their own.
 */
public final class KeyIsolation {
    private final TableName followed;
    private final List<String> key;
    private final Map<TableName, Trace> views = new HashMap<>();

    /** How often a relation reads the followed input, and the first thing on the way that may mix its keys. */
    private record Trace(int reads, Optional<String> mixing) {
        static final Trace NONE = new Trace(0, Optional.empty());

        Trace plus(Trace other) {
            return new Trace(reads + other.reads, mixing.or(other::mixing));
        }

        Trace mixedBy(String cause) {
            return reads == 0 ? this : plus(new Trace(0, Optional.of(cause)));
        }
    }

    private record Named(String name, Trace trace) {}

    private KeyIsolation(TableName followed, List<String> key) {
        this.followed = followed;
        this.key = key;
    }

    /** Returns, as a clause, why a merge that follows an input must always be built in full. It is empty if there is a proof that it need not. */
    public static Optional<String> whyInFull(ResolvedModel resolved) {
        Model model = resolved.model();
        if (model.query().python().isPresent()) {
            return Optional.of("its code may look at other rows");
        }
        TableName followed = model.reads().follows().orElseThrow();
        KeyIsolation proof = new KeyIsolation(followed, model.rules().key());
        model.reads()
                .views()
                .forEach(view -> proof.views.put(
                        view.name(), proof.trace(view.query().outline().shape(), Map.of())));
        Trace trace = proof.trace(model.query().outline().shape(), Map.of());
        if (resolved.checksRowsAgainst(followed)) {
            return Optional.of("a check compares its rows with each other, or with " + followed);
        }
        if (resolved.globals().macros().values().stream()
                .anyMatch(macro -> !macro.isExpression() || macro.definition().hasAny("over"))) {
            return Optional.of("it calls a macro that may look at other rows");
        }
        if (resolved.queries().anyMatch(query -> samples(query.query().sql()))) {
            return Optional.of("it takes a sample across keys");
        }
        if (trace.reads > 1) {
            return Optional.of("it reads " + followed + " more than once");
        }
        return trace.mixing.or(() -> Optional.of("its result depends on the order of rows")
                .filter(any -> model.reads().rowOrder() != ModelReads.RowOrder.IGNORED));
    }

    private static boolean samples(SqlText sql) {
        return sql.hasAny("tablesample")
                || IntStream.range(0, sql.tokens().size()).anyMatch(at -> sql.has(at, "using", "sample"));
    }

    private Trace trace(QueryShape shape, Map<String, Trace> ctes) {
        if (shape instanceof QueryShape.Table table) {
            return Optional.ofNullable(ctes.get(table.name()))
                    .or(() -> TableName.tryParse(table.name())
                            .map(name -> views.getOrDefault(
                                    name, new Trace(name.equals(followed) ? 1 : 0, Optional.empty()))))
                    .orElse(Trace.NONE);
        }
        if (shape instanceof QueryShape.Alias alias) {
            Trace input = trace(alias.input(), ctes);
            return alias.columns().isEmpty() ? input : input.mixedBy("it renames columns by their position");
        }
        if (shape instanceof QueryShape.With with) {
            Map<String, Trace> inner = new HashMap<>(ctes);
            inner.put(with.name(), trace(with.definition(), ctes));
            return trace(with.body(), inner);
        }
        if (shape instanceof QueryShape.Union union) {
            return trace(union.branches().stream(), ctes).mixedBy("it has a set operation");
        }
        if (shape instanceof QueryShape.Opaque opaque) {
            return trace(opaque.inputs().stream(), ctes)
                    .plus(subqueries(opaque.terms().stream(), ctes))
                    .mixedBy("its key cannot be followed through the query");
        }
        return select(shape instanceof QueryShape.Select select ? select : QueryShape.Select.allOf(shape), ctes);
    }

    private Trace trace(Stream<QueryShape> shapes, Map<String, Trace> ctes) {
        return shapes.map(shape -> trace(shape, ctes)).reduce(Trace.NONE, Trace::plus);
    }

    private Trace subqueries(Stream<QueryShape.Term> terms, Map<String, Trace> ctes) {
        int reads =
                trace(terms.flatMap(term -> Stream.concat(term.values().stream(), term.tests().stream())), ctes).reads;
        return new Trace(reads, Optional.empty()).mixedBy("it reads " + followed + " in a subquery");
    }

    /** Returns the relations of a FROM clause in their order. The subqueries in a join's conditions follow its inputs, without a name. */
    private List<Named> relations(QueryShape from, Map<String, Trace> ctes) {
        if (!(from instanceof QueryShape.Join join)) {
            String name = from instanceof QueryShape.Table table
                    ? table.name().replaceFirst(".*\\.", "")
                    : from instanceof QueryShape.Alias alias ? alias.name() : "";
            return List.of(new Named(name, trace(from, ctes)));
        }
        List<Named> all = new ArrayList<>();
        for (int side = 0; side < join.inputs().size(); side++) {
            for (Named relation : relations(join.inputs().get(side), ctes)) {
                all.add(
                        join.rowByRow().includes(side)
                                ? relation
                                : new Named(
                                        relation.name,
                                        relation.trace.mixedBy(
                                                "a join's other side depends on all rows of " + followed)));
            }
        }
        all.add(new Named("", subqueries(join.conditions().stream(), ctes)));
        return all;
    }

    private Trace select(QueryShape.Select select, Map<String, Trace> ctes) {
        List<Named> relations = relations(select.from(), ctes);
        Stream<QueryShape.Term> values = select.items().stream()
                .flatMap(item -> item instanceof QueryShape.Value value ? Stream.of(value.term()) : Stream.empty());
        Trace trace = relations.stream()
                .map(Named::trace)
                .reduce(Trace.NONE, Trace::plus)
                .plus(subqueries(Stream.concat(values, select.conditions().stream()), ctes));
        Optional<Named> carrier =
                relations.stream().filter(relation -> relation.trace.reads > 0).findFirst();
        if (carrier.isEmpty()) {
            return trace;
        }
        String own = carrier.get().name;
        for (String column : key) {
            if (!passesOn(select, column, own, relations.get(0).trace.reads > 0)) {
                trace = trace.mixedBy(
                        "its key %s is derived, and is not simply that column of %s".formatted(column, followed));
            }
            for (QueryShape.Peers peers : select.peers()) {
                if (peers.within().stream().noneMatch(name -> means(name, own, column))) {
                    trace = trace.mixedBy("it has " + peers.construct() + " across keys");
                }
            }
        }
        return trace;
    }

    /** Returns whether the first output that may have the column's name is the carrier's own column, and no other replaces it. */
    private static boolean passesOn(QueryShape.Select select, String column, String carrier, boolean carrierIsFirst) {
        boolean found = false;
        for (QueryShape.Item item : select.items()) {
            if (item instanceof QueryShape.Value value && value.name().equals(column)) {
                if (value.form() != QueryShape.Form.COLUMN
                        || !value.term().names().stream().allMatch(name -> means(name, carrier, column))) {
                    return false;
                }
                found = true;
            } else if (!found
                    && item instanceof QueryShape.Star star
                    && !star.except().contains(column)) {
                if (!(star.relation().isEmpty()
                        ? carrierIsFirst
                        : star.relation().equals(carrier))) {
                    return false;
                }
                found = true;
            } else if (!found
                    && item instanceof QueryShape.Value value
                    && (value.term().star() || value.form() == QueryShape.Form.GENERATOR)) {
                return false;
            }
        }
        return found;
    }

    private static boolean means(List<String> name, String relation, String column) {
        return name.equals(List.of(column)) || name.equals(List.of(relation, column));
    }
}
