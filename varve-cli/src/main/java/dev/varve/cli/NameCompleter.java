package dev.varve.cli;

import dev.varve.QueryResult;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.jspecify.annotations.Nullable;

/** Completes the names of tables, and of the columns of those that the statement names, or of all if it names none yet. */
final class NameCompleter implements Completer {
    private static final String COLUMNS = """
            SELECT table_schema || '.' || table_name, column_name,
                   column_name IN (SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved')
            FROM information_schema.columns""";

    private final Varve varve;
    private Optional<Map<TableName, List<String>>> known = Optional.empty();

    NameCompleter(Varve varve) {
        this.varve = varve;
    }

    /** Has the names read again when they are next needed. */
    void forget() {
        known = Optional.empty();
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        known = known.or(() -> Optional.of(read()));
        Map<TableName, List<String>> columns = known.orElseThrow();
        columns.keySet().forEach(table -> candidates.add(candidate(table.toString(), table.toString(), "table")));
        String before = line.wordIndex() == 0 ? "" : line.words().get(line.wordIndex() - 1);
        if (before.matches("(?i)from|join|describe|summarize|into|update")) {
            return;
        }
        List<TableName> named = line.words().stream()
                .flatMap(word -> TableName.tryParse(word).stream())
                .filter(columns::containsKey)
                .toList();
        String alias = line.word().substring(0, line.word().lastIndexOf('.') + 1);
        if (columns.keySet().stream().noneMatch(table -> alias.equalsIgnoreCase(table.schema() + "."))) {
            (named.isEmpty() ? columns.keySet() : named)
                    .stream()
                            .flatMap(table -> columns.getOrDefault(table, List.of()).stream())
                            .distinct()
                            .forEach(column -> candidates.add(candidate(alias + column, column, "column")));
        }
    }

    private static Candidate candidate(String value, String shown, String group) {
        return new Candidate(value, Terminal.plain(shown), group, null, null, null, true);
    }

    private Map<TableName, List<String>> read() {
        Map<TableName, List<String>> columns = new TreeMap<>();
        try (QueryResult rows = varve.sql(COLUMNS)) {
            for (List<@Nullable Object> row : rows) {
                String name = String.valueOf(row.get(1));
                boolean plain = name.matches("[\\p{L}_][\\p{L}\\p{N}_]*") && Boolean.FALSE.equals(row.get(2));
                columns.computeIfAbsent(TableName.parse(String.valueOf(row.get(0))), table -> new ArrayList<>())
                        .add(plain ? name : Sql.name(name));
            }
        } catch (VarveException e) {
            // The next statement says what is wrong with the project.
            columns.clear();
        }
        return columns;
    }
}
