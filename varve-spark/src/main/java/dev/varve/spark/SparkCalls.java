package dev.varve.spark;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.shared.error.Failure;
import dev.varve.spi.OptionalParts;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Calls Spark with its class loader set, and turns its errors into Varve's. */
final class SparkCalls {
    private static final Pattern MISSING_TABLE =
            Pattern.compile("^\\[TABLE_OR_VIEW_NOT_FOUND] The table or view (\\S+)");

    private SparkCalls() {}

    /** Scala throws checked exceptions without declaring them. */
    static <T> T make(Callable<T> call) {
        return OptionalParts.within(SparkCalls.class, () -> {
            try {
                return call.call();
            } catch (Failure e) {
                throw e;
            } catch (Exception e) {
                Matcher missing = MISSING_TABLE.matcher(Failure.messageOf(e));
                throw new QueryFailure(
                        explain(e), lineOf(e), missing.find() ? missing.group(1).replace("`", "") : null, e);
            }
        });
    }

    static int lineOf(Exception problem) {
        return problem instanceof AnalysisException analysis && analysis.line().isDefined()
                ? (Integer) analysis.line().get()
                : 0;
    }

    /** The innermost reason, without the plan, the stack or the SQL around the user's. */
    static String explain(Exception problem) {
        List<Throwable> causes = ExceptionUtils.getThrowableList(problem);
        if (causes.stream().anyMatch(cause -> cause instanceof OutOfMemoryError)) {
            return "Spark ran out of memory. Raise spark.executor.memory, or in local mode -Xmx in VARVE_JAVA_OPTS.";
        }
        Throwable last = causes.get(causes.size() - 1);
        Throwable reason = causes.stream()
                .filter(cause -> cause instanceof SparkThrowable named
                        && named.getCondition() != null
                        && !named.getCondition().matches("(TASK_WRITE_FAILED|FAILED_READ_FILE|_LEGACY|INTERNAL).*"))
                .reduce((outer, inner) -> inner)
                .orElse(last);
        return Failure.messageOf(reason)
                .replaceFirst("(?s) ?(SQLSTATE|\\n== |\\n\\tat ).*", "")
                .replace("[USER_RAISED_EXCEPTION] ", "")
                .strip()
                .replaceAll("\\s*\\n\\s*", " ");
    }
}
