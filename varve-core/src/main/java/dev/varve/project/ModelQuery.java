package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlText;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A model's SELECT or a check's condition, and what has been found in it.
 *
 * @param sql a SELECT's lines are those of its file
 * @param references the tables that it or its macros name, each with its first line
 * @param outline what the engine's parser found in it
 * @param names every word of the file that could name a column
 * @param python the code of a Python model, whose SQL then only says what it reads
 */
public record ModelQuery(
        FileLine place,
        SqlText sql,
        Map<TableName, Integer> references,
        QueryOutline.Select outline,
        Set<String> names,
        Optional<PythonCode> python) {
    public ModelQuery(
            FileLine place,
            SqlText sql,
            Map<TableName, Integer> references,
            QueryOutline.Select outline,
            Set<String> names) {
        this(place, sql, references, outline, names, Optional.empty());
    }

    /** Python, as a recipe recalls it. */
    public ModelQuery running(PythonCode code) {
        return new ModelQuery(place, sql, references, outline, names, Optional.of(code));
    }

    /** What its author wrote. */
    public String text() {
        return python.map(PythonCode::text).orElse(sql.text());
    }
    /** A query as a recipe recalls it, which is only run, and never planned. */
    public static ModelQuery recorded(TableName table, SqlText sql) {
        return new ModelQuery(
                new FileLine("the recorded query of " + table, 1),
                sql,
                Map.of(),
                QueryOutline.Select.NOTHING,
                Set.of());
    }
}
