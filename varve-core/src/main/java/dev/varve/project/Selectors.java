package dev.varve.project;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads {@code silver.staff}, {@code silver.*}, {@code tag:finance} and {@code owner:data}, each with a {@code +} before or after it, and with a {@code !} in
 * front for what is left out.
 */
public final class Selectors {
    private static final String NOT = "!";

    private Selectors() {}

    /** Returns the selector that leaves out what this one selects. */
    public static String excluding(String selector) {
        return NOT + selector;
    }

    /**
     * The sources and models that any of the selectors names and none leaves out. If none names any, all count as named.
     *
     * @throws UserError if they reach a model that has a mistake
     */
    public static Set<TableName> select(Project project, List<String> selectors) {
        if (selectors.isEmpty()) {
            return new HashSet<>(project.requireWhole().definitions().keySet());
        }
        Set<TableName> selected = selectors.stream().allMatch(selector -> selector.startsWith(NOT))
                ? all(project).collect(toCollection(HashSet::new))
                : new HashSet<>();
        selectors.stream()
                .filter(selector -> !selector.startsWith(NOT))
                .forEach(selector -> selected.addAll(reached(project, selector)));
        selectors.stream()
                .filter(selector -> selector.startsWith(NOT))
                .forEach(selector -> selected.removeAll(reached(project, selector.substring(NOT.length()))));
        selected.stream().sorted().forEach(project.unread()::refuse);
        return selected;
    }

    private static Stream<TableName> all(Project project) {
        return Stream.concat(project.definitions().keySet().stream(), project.unread().broken().keySet().stream());
    }

    private static Set<TableName> reached(Project project, String selector) {
        Set<TableName> named = named(project, selector.replaceAll("^\\+|\\+$", ""));
        Set<TableName> reached = new HashSet<>(named);
        if (selector.startsWith("+")) {
            reached.addAll(withInputs(project, named));
        }
        if (selector.endsWith("+")) {
            Set<TableName> readers = withReaders(project, named);
            for (boolean more = !project.unread().broken().isEmpty(); more; ) {
                more = readers.addAll(readers.stream()
                        .flatMap(table -> project.unread().naming(table.toString()).stream())
                        .toList());
            }
            reached.addAll(readers);
        }
        return reached;
    }

    private static Set<TableName> named(Project project, String text) {
        String glob = text.toLowerCase(Locale.ROOT);
        if (glob.startsWith("tag:")) {
            return labelled(project, "tag", text, labels -> labels.tags().stream());
        }
        if (glob.startsWith("owner:")) {
            return labelled(project, "owner", text, labels -> labels.owner().stream());
        }
        Pattern pattern = Pattern.compile(
                Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
        Set<TableName> named = all(project)
                .filter(table -> pattern.matcher(table.toString()).matches()
                        || pattern.matcher(table.schema() + "." + table.table()).matches())
                .collect(toSet());
        if (named.isEmpty()) {
            throw new UserError(Words.quote(glob) + " selects no source or model."
                    + Words.suggestOrList(glob, project.definitions().keySet()));
        }
        return named;
    }

    private static Set<TableName> labelled(
            Project project, String sort, String selector, Function<Labels, Stream<String>> labels) {
        String wanted = selector.substring(sort.length() + 1).strip();
        Set<TableName> found =
                new HashSet<>(wanted.isEmpty() ? Set.of() : project.unread().naming(wanted));
        project.definitions().values().stream()
                .filter(table -> labels.apply(table.labels()).anyMatch(wanted::equalsIgnoreCase))
                .forEach(table -> found.add(table.name()));
        if (found.isEmpty()) {
            throw new UserError("No source or model has the %s %s.%s"
                    .formatted(
                            sort,
                            Words.quote(wanted),
                            Words.suggestOrList(
                                    wanted,
                                    project.definitions().values().stream()
                                            .flatMap(table -> labels.apply(table.labels()))
                                            .collect(toCollection(TreeSet::new)))));
        }
        return found;
    }

    public static Set<TableName> withInputs(Project project, Set<TableName> tables) {
        Set<TableName> found = new HashSet<>(tables);
        List<TableName> readersFirst = new ArrayList<>(project.definitions().keySet());
        Collections.reverse(readersFirst);
        for (TableName table : readersFirst) {
            if (found.contains(table)) {
                found.addAll(project.parents(table));
            }
        }
        return found;
    }

    public static Set<TableName> withReaders(Project project, Set<TableName> tables) {
        Set<TableName> found = new HashSet<>(tables);
        for (TableName table : project.definitions().keySet()) {
            if (!Collections.disjoint(found, project.parents(table))) {
                found.add(table);
            }
        }
        return found;
    }
}
