package dev.varve.spark;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.StructType;
import scala.runtime.AbstractPartialFunction;

/** DuckDB's {@code cast_to_type(value, sample)}. Spark's own cast pairs the fields of structs by position, and a struct may have gained one. */
final class CastByName {
    static final String NAME = "varve_cast_by_name";

    private CastByName() {}

    static void addTo(SparkSession session) {
        session.sessionState()
                .functionRegistry()
                .createOrReplaceTempFunction(
                        NAME, arguments -> cast(arguments.apply(0), arguments.apply(1), session), "scala_udf");
    }

    /** Spark can reconcile a table's columns by name, so the value stands in for the one column of a table. */
    private static Expression cast(Expression value, Expression sample, SparkSession session) {
        Project matched = Project.matchSchema(
                LocalRelation$.MODULE$.apply(new StructType().add("v", value.dataType())),
                new StructType().add("v", sample.dataType()),
                session.sessionState().conf());
        Expression column = (Expression) matched.projectList().head();
        return (column instanceof Attribute ? column : column.children().head())
                .transformUp(new AbstractPartialFunction<Expression, Expression>() {
                    @Override
                    public boolean isDefinedAt(Expression node) {
                        return node instanceof Attribute;
                    }

                    @Override
                    public Expression apply(Expression node) {
                        return value;
                    }
                });
    }
}
