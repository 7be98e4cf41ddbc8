package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.PythonText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/**
 * The code of a Python model, which is part of its recipe.
 *
 * @param modules the project's modules that it imports, directly or not, by their paths
 * @param lock a digest of the file that {@code python.lock} names, or nothing
 */
public record PythonCode(String file, String text, Map<String, String> modules, String lock) {
    private static final String BEFORE_NAME = "inputs['";
    private static final String AFTER_NAME = "']";

    /** All its files, by their paths. */
    public Map<String, String> files() {
        Map<String, String> all = new TreeMap<>(modules);
        all.put(file, text);
        return all;
    }

    /** Returns whether any of its files has these tokens in a row. */
    public boolean has(String... tokens) {
        return files().values().stream().anyMatch(code -> new PythonText(code).has(tokens));
    }

    /** The SELECT that gives an input to the code. Its alias is the code's name for it, which outlasts a rename of the table. */
    static String select(TableName input, List<String> columns) {
        return "select %s from %s as %s"
                .formatted(
                        columns.isEmpty() ? "*" : Sql.names(columns),
                        Sql.name(input),
                        Sql.name(BEFORE_NAME + input + AFTER_NAME));
    }

    /** Returns the {@link #select}s among a Python model's SQL, by the names under which the code finds them. */
    public static Map<String, SqlText> inputs(SqlText sql) {
        Map<String, SqlText> inputs = new LinkedHashMap<>();
        for (SqlText statement : SqlText.statements(sql.text())) {
            String alias = statement.tokens().get(statement.tokens().size() - 1).name();
            if (alias.startsWith(BEFORE_NAME)) {
                inputs.put(StringUtils.substringBetween(alias, BEFORE_NAME, AFTER_NAME), statement);
            }
        }
        return inputs;
    }
}
