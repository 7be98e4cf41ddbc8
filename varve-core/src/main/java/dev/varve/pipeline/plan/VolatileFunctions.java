package dev.varve.pipeline.plan;

import dev.varve.project.PythonCode;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.sql.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds where SQL asks the clock or a random source, whose answers no receipt can hold. */
public final class VolatileFunctions {
    /** These need no brackets. */
    private static final Set<String> KEYWORDS =
            Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

    /** These are volatile when they are called without arguments. */
    private static final Set<String> CALLS = Set.of(
            "now",
            "today",
            "curdate",
            "get_current_time",
            "get_current_timestamp",
            "transaction_timestamp",
            "current_localtime",
            "current_localtimestamp",
            "unix_timestamp",
            "random",
            "rand",
            "randn",
            "uuid",
            "uuidv4",
            "uuidv7",
            "gen_random_uuid");

    private VolatileFunctions() {}

    /** Returns those that some Python calls. */
    static List<String> in(PythonCode code) {
        return Stream.of(
                        "datetime.now",
                        "datetime.utcnow",
                        "datetime.today",
                        "date.today",
                        "Timestamp.now",
                        "time.time",
                        "uuid.uuid4")
                .filter(call -> code.has(
                        StringUtils.substringBefore(call, "."), ".", StringUtils.substringAfter(call, "."), "("))
                .map(call -> call + "()")
                .toList();
    }

    /** Returns those in the recipe's query, its views and its conditions. */
    public static Set<String> in(Recipe recipe) {
        return in(recipe.sql().toList());
    }

    public static Set<String> in(List<SqlText> texts) {
        Set<String> found = new TreeSet<>();
        for (SqlText part : texts) {
            List<SqlText.Token> tokens = part.tokens();
            for (int i = 0; i < tokens.size(); i++) {
                boolean isName =
                        i > 0 && (tokens.get(i - 1).is(".") || tokens.get(i - 1).is("as"));
                boolean isCalled = i + 2 < tokens.size()
                        && tokens.get(i + 1).is("(")
                        && tokens.get(i + 2).is(")");
                String word = tokens.get(i).text().toLowerCase(Locale.ROOT);
                if (!isName && (KEYWORDS.contains(word) || (isCalled && CALLS.contains(word)))) {
                    found.add(isCalled ? word + "()" : word);
                }
            }
        }
        return found;
    }
}
