package dev.varve.spark;

import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractPartialFunction;

/**
 * Resolves a table's name to the rows that the calling thread's slice should see. A temporary view would not do: it can have no
 * schema, and all slices of a {@code SparkSession} would share it.
 */
final class TableBindings extends Rule<LogicalPlan> {
    private static final ThreadLocal<Map<String, LogicalPlan>> CURRENT = ThreadLocal.withInitial(Map::of);

    /** @param tables by their names, in lower case */
    static <T> T during(Map<String, LogicalPlan> tables, Supplier<T> analysis) {
        CURRENT.set(tables);
        try {
            return analysis.get();
        } finally {
            CURRENT.remove();
        }
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan.resolveOperatorsUp(new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
            @Override
            public boolean isDefinedAt(LogicalPlan node) {
                return node instanceof UnresolvedRelation table && CURRENT.get().containsKey(nameOf(table));
            }

            @Override
            public LogicalPlan apply(LogicalPlan node) {
                UnresolvedRelation table = (UnresolvedRelation) node;
                return SubqueryAlias$.MODULE$.apply(
                        table.multipartIdentifier(), CURRENT.get().get(nameOf(table)));
            }
        });
    }

    static String nameOf(UnresolvedRelation table) {
        return String.join(".", CollectionConverters.asJava(table.multipartIdentifier()))
                .toLowerCase(Locale.ROOT);
    }
}
