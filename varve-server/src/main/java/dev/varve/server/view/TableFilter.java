package dev.varve.server.view;

import dev.varve.InvalidRequestException;
import dev.varve.ProjectInfo;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which tables to list. An empty text stands for any.
 *
 * @param search parts of a name, or selectors such as {@code +gold.revenue}
 * @param state the word of a {@link State}
 */
public record TableFilter(String search, String state, String schema) {
    public boolean isEmpty() {
        return search.isEmpty() && state.isEmpty() && schema.isEmpty();
    }

    /** Returns the tables that match, in the same order. A table of rejects is only found by its name, since its owner shows them. */
    public List<TableView> apply(List<TableView> tables, ProjectInfo project) {
        Predicate<String> named = Stream.of(search.toLowerCase(Locale.ROOT).split("\\s+", -1))
                .map(word -> names(word, project))
                .reduce(name -> true, Predicate::and);
        return tables.stream()
                .filter(table -> named.test(table.name()))
                .filter(table ->
                        search.contains("rej") || !table.status().kind().equals("rejects"))
                .filter(table -> schema.isEmpty() || table.schema().equals(schema))
                .filter(table -> state.isEmpty()
                        || Stream.of(State.values())
                                .anyMatch(each -> each.word().equals(state) && table.is(each)))
                .toList();
    }

    private static Predicate<String> names(String word, ProjectInfo project) {
        if (!word.contains("+") && !word.contains("*")) {
            return name -> name.contains(word);
        }
        try {
            return Set.copyOf(project.select(List.of(word)))::contains;
        } catch (InvalidRequestException e) {
            // It is still being typed.
            return name -> false;
        }
    }
}
