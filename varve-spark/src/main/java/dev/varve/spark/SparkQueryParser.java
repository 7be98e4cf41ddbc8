package dev.varve.spark;

import static java.util.stream.Collectors.toMap;

import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.jspecify.annotations.Nullable;
import scala.Product;
import scala.collection.Iterable;
import scala.jdk.javaapi.CollectionConverters;

/** Finds what a query reads, in the plan that Spark's parser gives for it. */
final class SparkQueryParser {
    private static final Pattern PURE_FUNCTIONS =
            Pattern.compile("range|stack|json_tuple|(explode|posexplode|inline|variant_explode)(_outer)?");
    private static final Set<String> WHOLE_ROWS = Set.of("NaturalJoin", "Pivot", "Unpivot", "UnresolvedRegex");
    private static final Map<String, String> UNSEEN = Map.of(
            "ScriptTransformation",
            "TRANSFORM",
            "PlanWithUnresolvedIdentifier",
            "IDENTIFIER",
            "RelationTimeTravel",
            "AS OF");

    private final List<QueryOutline.Reference> tables = new ArrayList<>();
    private final List<QueryOutline.Reference> outsideReads = new ArrayList<>();
    private final Set<String> aliases = new HashSet<>();
    private final Set<String> bareColumns = new HashSet<>();
    private boolean usesWholeRows;

    private SparkQueryParser() {}

    static QueryOutline outline(SqlText query) {
        SparkQueryParser reader = new SparkQueryParser();
        LogicalPlan plan;
        try {
            plan = parse(query.bind(query.parameters().stream()
                    .collect(toMap(SqlText.Token::name, any -> "(NULL)", (one, same) -> one))));
        } catch (ParseException e) {
            return new QueryOutline.Invalid(
                    SparkCalls.explain(e).replaceFirst("\\.$", ""), Math.max(1, SparkCalls.lineOf(e)));
        }
        reader.walk(plan, Set.of());
        reader.aliases.retainAll(reader.bareColumns);
        return new QueryOutline.Select(
                reader.tables,
                reader.outsideReads,
                reader.usesWholeRows,
                reader.aliases,
                reader.bareColumns,
                false,
                SparkShapeReader.of(plan));
    }

    private static LogicalPlan parse(String query) throws ParseException {
        return new SparkSqlParser().parseQuery(query);
    }

    /** Plans, expressions and what holds them are all Scala's products and collections, so one walk reaches every subquery. */
    private void walk(@Nullable Object node, Set<String> ctes) {
        if (node instanceof UnresolvedWith with) {
            Set<String> known = new HashSet<>(ctes);
            // A CTE is in scope for those after it, and for itself only if it is recursive.
            CollectionConverters.asJava(with.cteRelations()).forEach(cte -> {
                Set<String> before = Set.copyOf(known);
                known.add(lower(cte._1()));
                walk(cte._2(), with.allowRecursion() ? known : before);
            });
            walk(with.child(), known);
        } else if (node instanceof Iterable<?> items) {
            CollectionConverters.asJava(items).forEach(item -> walk(item, ctes));
        } else if (node instanceof Product product) {
            visit(product, ctes);
            CollectionConverters.asJava(product.productIterator()).forEachRemaining(field -> walk(field, ctes));
        }
    }

    private void visit(Product node, Set<String> ctes) {
        int line = node instanceof TreeNode<?> tree && tree.origin().line().isDefined()
                ? (Integer) tree.origin().line().get()
                : 1;
        usesWholeRows |= WHOLE_ROWS.contains(node.productPrefix());
        Optional.ofNullable(UNSEEN.get(node.productPrefix()))
                .ifPresent(name -> outsideReads.add(new QueryOutline.Reference(name, line)));
        if (node instanceof UnresolvedRelation table && !ctes.contains(TableBindings.nameOf(table))) {
            (TableBindings.nameOf(table).contains("/") ? outsideReads : tables)
                    .add(new QueryOutline.Reference(TableBindings.nameOf(table), line));
        } else if (node instanceof UnresolvedTableValuedFunction function
                && !PURE_FUNCTIONS.matcher(lower(function.name().last())).matches()) {
            outsideReads.add(new QueryOutline.Reference(function.name().last(), line));
        } else if (node instanceof Alias alias) {
            aliases.add(lower(alias.name()));
        } else if (node instanceof UnresolvedAttribute column
                && column.nameParts().size() == 1) {
            bareColumns.add(lower(column.nameParts().head()));
        } else if (node instanceof UnresolvedFunction || node instanceof CreateNamedStruct) {
            usesWholeRows |= CollectionConverters.asJava(((TreeNode<?>) node).children()).stream()
                    .anyMatch(Star.class::isInstance);
        }
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
