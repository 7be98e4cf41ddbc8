package dev.varve.spark;

import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.QueryShape.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.MultiAlias;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.analysis.UnresolvedSubqueryColumnAliases;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BaseGroupingSets;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.plans.NaturalJoin;
import org.apache.spark.sql.catalyst.plans.UsingJoin;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import scala.Product;
import scala.collection.Iterable;
import scala.jdk.javaapi.CollectionConverters;

/** Finds a query's shape in the plan that Spark's parser gives for it. */
final class SparkShapeReader {
    private static final Pattern GENERATORS =
            Pattern.compile("stack|json_tuple|(explode|posexplode|inline|variant_explode)(_outer)?");

    /** These refer to no column but through their children. Any other expression that is still to be resolved might refer to all. */
    private static final Set<String> TRANSPARENT = Set.of(
            "UnresolvedAlias",
            "UnresolvedFunction",
            "UnresolvedExtractValue",
            "UnresolvedOrdinal",
            "UnresolvedCollation");

    private SparkShapeReader() {}

    static QueryShape of(LogicalPlan plan) {
        if (plan instanceof UnresolvedRelation table) {
            return new QueryShape.Table(TableBindings.nameOf(table).toLowerCase(Locale.ROOT));
        }
        if (plan instanceof UnresolvedWith with) {
            return withCtes(with);
        }
        List<QueryShape> inputs =
                list(plan.children()).stream().map(SparkShapeReader::of).toList();
        if (plan instanceof SubqueryAlias alias) {
            return new QueryShape.Alias(alias.alias().toLowerCase(Locale.ROOT), List.of(), inputs.get(0));
        }
        if (plan instanceof UnresolvedSubqueryColumnAliases aliases) {
            return new QueryShape.Alias("", lower(aliases.outputColumnNames()), inputs.get(0));
        }
        if (plan instanceof Project project) {
            return select(inputs.get(0), project.projectList());
        }
        if (plan instanceof Aggregate aggregate) {
            return keyed(
                    select(inputs.get(0), aggregate.aggregateExpressions())
                            .comparing(within(aggregate.groupingExpressions())
                                    .filter(BaseGroupingSets.class::isInstance)
                                    .map(sets -> QueryShape.Peers.GROUPING_SETS)
                                    .toList()),
                    aggregate.groupingExpressions());
        }
        if (plan instanceof Join join) {
            Stream<Term> implied = join.joinType() instanceof UsingJoin using
                    ? lower(using.usingColumns()).stream().map(column -> Term.of(List.of(column)))
                    : Stream.of(Term.EVERYTHING).filter(all -> join.joinType() instanceof NaturalJoin);
            return new QueryShape.Join(
                    inputs,
                    Stream.concat(implied, Stream.of(term(join.condition()))).toList(),
                    rowByRow(join));
        }
        return plan instanceof Union union ? new QueryShape.Union(inputs, union.byName()) : ofOther(plan, inputs);
    }

    private static QueryShape.RowByRow rowByRow(Join join) {
        return switch (join.joinType().sql().replaceFirst("^(USING|NATURAL) ", "")) {
            case "INNER", "CROSS" -> QueryShape.RowByRow.BOTH;
            case "LEFT OUTER", "LEFT SEMI", "LEFT ANTI" -> QueryShape.RowByRow.LEFT;
            case "RIGHT OUTER" -> QueryShape.RowByRow.RIGHT;
            default -> QueryShape.RowByRow.NEITHER;
        };
    }

    /** A filter or an order above a select list may use the columns below it, so it becomes part of that select. */
    private static QueryShape ofOther(LogicalPlan plan, List<QueryShape> inputs) {
        List<Term> terms = List.of(Term.of(fields(plan)
                .filter(field -> !list(plan.children()).contains(field))
                .map(SparkShapeReader::term)));
        QueryShape first = inputs.isEmpty() ? QueryShape.NOTHING : inputs.get(0);
        QueryShape input = first instanceof QueryShape.Union ? QueryShape.Select.allOf(first) : first;
        QueryShape opaque = new QueryShape.Opaque(inputs, terms);
        return switch (plan.productPrefix()) {
            case "OneRowRelation", "UnresolvedHint" -> first;
            case "GlobalLimit", "LocalLimit", "Offset" ->
                (first instanceof QueryShape.Select select ? select : QueryShape.Select.allOf(first))
                        .comparing(List.of(QueryShape.Peers.LIMIT));
            case "Except", "Intersect" ->
                QueryShape.Select.allOf(new QueryShape.Union(inputs, false)).narrowed(List.of(), List.of(), true);
            case "Sort" -> input instanceof QueryShape.Select select ? keyed(select, plan.expressions()) : opaque;
            case "Distinct", "UnresolvedHaving" ->
                input instanceof QueryShape.Select select
                        ? select.narrowed(terms, List.of(), plan.productPrefix().equals("Distinct"))
                        : opaque;
            case "Filter" ->
                first instanceof QueryShape.Table
                                || first instanceof QueryShape.Alias
                                || first instanceof QueryShape.Join
                        ? new QueryShape.Join(inputs, terms)
                        : opaque;
            default -> opaque;
        };
    }

    private static QueryShape withCtes(UnresolvedWith with) {
        QueryShape shape = of(with.child());
        List<? extends Product> ctes = list(with.cteRelations());
        for (int i = ctes.size() - 1; i >= 0; i--) {
            Product entry = ctes.get(i);
            String name = entry.productElement(0).toString().toLowerCase(Locale.ROOT);
            QueryShape definition = of((LogicalPlan) entry.productElement(1));
            shape = new QueryShape.With(
                    name,
                    with.allowRecursion()
                            ? new QueryShape.With(
                                    name, QueryShape.NOTHING, new QueryShape.Opaque(List.of(definition), List.of()))
                            : definition,
                    shape);
        }
        return shape;
    }

    private static QueryShape.Select select(QueryShape from, Iterable<?> items) {
        return new QueryShape.Select(
                from,
                list(items).stream().map(SparkShapeReader::item).toList(),
                List.of(),
                List.of(),
                false,
                within(items)
                        .filter(WindowSpecDefinition.class::isInstance)
                        .map(window -> peers((WindowSpecDefinition) window))
                        .toList());
    }

    private static QueryShape.Peers peers(WindowSpecDefinition window) {
        return new QueryShape.Peers(
                "a window",
                list(window.partitionSpec()).stream()
                        .filter(UnresolvedAttribute.class::isInstance)
                        .map(column -> lower(((UnresolvedAttribute) column).nameParts()))
                        .toList());
    }

    private static QueryShape.Item item(Object item) {
        if (item instanceof UnresolvedStar star
                && (star.target().isEmpty() || star.target().get().size() == 1)) {
            return new QueryShape.Star(
                    star.target().isEmpty() ? "" : lower(star.target().get()).get(0), Set.of());
        }
        Object value = item instanceof Alias alias
                ? alias.child()
                : item instanceof UnresolvedAlias unnamed ? unnamed.child() : item;
        String own =
                value instanceof UnresolvedAttribute column ? column.nameParts().last() : "";
        boolean generates = item instanceof MultiAlias
                || within(value)
                        .anyMatch(part -> part instanceof UnresolvedFunction function
                                && GENERATORS
                                        .matcher(function.nameParts().last().toLowerCase(Locale.ROOT))
                                        .matches());
        return new QueryShape.Value(
                (item instanceof Alias alias ? alias.name() : own).toLowerCase(Locale.ROOT),
                term(value),
                generates
                        ? QueryShape.Form.GENERATOR
                        : own.isEmpty() ? QueryShape.Form.EXPRESSION : QueryShape.Form.COLUMN);
    }

    /** Adds what groups or sorts. There a number may stand for an item, and the word ALL for every one. */
    private static QueryShape keyed(QueryShape.Select select, Object keys) {
        return select.narrowed(
                List.of(term(keys)),
                within(keys)
                        .filter(Integer.class::isInstance)
                        .map(Integer.class::cast)
                        .toList(),
                within(keys)
                        .anyMatch(part -> part instanceof UnresolvedAttribute column
                                && column.name().equalsIgnoreCase("all")));
    }

    private static Term term(Object node) {
        if (node instanceof Exists exists) {
            return Term.of(of(exists.plan()), true);
        }
        if (node instanceof LogicalPlan plan) {
            return Term.of(of(plan), false);
        }
        if (node instanceof UnresolvedAttribute column) {
            return Term.of(lower(column.nameParts()));
        }
        // Within a lambda, the parser takes every name for a variable.
        if (node instanceof UnresolvedNamedLambdaVariable variable) {
            return Term.of(lower(variable.nameParts()));
        }
        if (node instanceof UnresolvedFunction function
                && lower(function.nameParts()).equals(List.of("count"))
                && !function.isDistinct()
                && function.arguments().size() == 1
                && function.arguments().head() instanceof UnresolvedStar star
                && star.target().isEmpty()) {
            return term(function.filter());
        }
        boolean unknown = node instanceof Star
                || (node instanceof Product product
                        && product.productPrefix().contains("Unresolved")
                        && !TRANSPARENT.contains(product.productPrefix()));
        Stream<Term> target =
                node instanceof UnresolvedStar star && star.target().isDefined()
                        ? Stream.of(Term.of(lower(star.target().get())))
                        : Stream.empty();
        return Term.of(Stream.of(
                        Stream.of(Term.EVERYTHING).filter(all -> unknown),
                        target,
                        parts(node).map(SparkShapeReader::term))
                .flatMap(some -> some));
    }

    private static Stream<Object> within(Object node) {
        return Stream.concat(Stream.of(node), parts(node).flatMap(SparkShapeReader::within));
    }

    /** Expressions and what holds them are all Scala's products and collections. */
    private static Stream<Object> parts(Object node) {
        return node instanceof Iterable<?> items
                ? list(items).stream().filter(Objects::nonNull).map(Object.class::cast)
                : node instanceof Product product ? fields(product) : Stream.empty();
    }

    private static Stream<Object> fields(Product product) {
        return IntStream.range(0, product.productArity())
                .mapToObj(product::productElement)
                .filter(Objects::nonNull);
    }

    private static <T> List<T> list(Iterable<T> items) {
        return new ArrayList<>(CollectionConverters.asJavaCollection(items));
    }

    private static List<String> lower(Iterable<String> names) {
        return list(names).stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }
}
