package dev.varve.server.view;

import dev.varve.InvalidRequestException;
import dev.varve.ProjectInfo;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which tables to list. An empty text stands for any.
 *
 * @param search parts of a name, or selectors such as {@code +gold.revenue}
 * @param state the word of a {@link State}
 */
public record TableFilter(String search, String state, String schema, String tag, String owner) {
    private static final Pattern WORD = Pattern.compile("([^\\s,\"]|\"[^\"]*\")+");

    /** Parts a text at its spaces and commas, but for those in double quotes, as in {@code owner:"Data team"}. */
    public static List<String> words(String text) {
        return WORD.matcher(text)
                .results()
                .map(word -> word.group().replace("\"", ""))
                .toList();
    }

    public boolean isEmpty() {
        return search.isEmpty() && state.isEmpty() && schema.isEmpty() && tag.isEmpty() && owner.isEmpty();
    }

    /** Returns the tables that match, in the same order. A table of rejects is only found by its name, since its owner shows them. */
    public List<TableView> apply(List<TableView> tables, ProjectInfo project) {
        Map<Boolean, List<String>> bySelector = words(search.toLowerCase(Locale.ROOT)).stream()
                .collect(Collectors.partitioningBy(word -> word.matches(".*[+*:!].*")));
        Predicate<String> selected = selected(bySelector.getOrDefault(true, List.of()), project);
        return tables.stream()
                .filter(table -> selected.test(table.name())
                        && bySelector.getOrDefault(false, List.of()).stream().allMatch(table.name()::contains))
                .filter(table -> tag.isEmpty() || table.tags().contains(tag))
                .filter(table -> owner.isEmpty() || table.owner().equals(Optional.of(owner)))
                .filter(table ->
                        search.contains("rej") || !table.status().kind().equals("rejects"))
                .filter(table -> schema.isEmpty() || table.schema().equals(schema))
                .filter(table -> state.isEmpty()
                        || Stream.of(State.values())
                                .anyMatch(each -> each.word().equals(state) && table.is(each)))
                .toList();
    }

    /** Selectors add up, as they do for a run. Any other word narrows the list down. */
    private static Predicate<String> selected(List<String> selectors, ProjectInfo project) {
        try {
            return selectors.isEmpty() ? name -> true : Set.copyOf(project.select(selectors))::contains;
        } catch (InvalidRequestException e) {
            // It is still being typed.
            return name -> false;
        }
    }
}
