package dev.varve.project;

import static java.util.stream.Collectors.joining;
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
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code silver.staff}, {@code silver.*}, {@code +silver.staff} and {@code silver.staff+}. */
public final class Selectors {
    private Selectors() {}

    /** The sources and models that any of the selectors names; all of them, if there is no selector. */
    public static Set<TableName> select(Project project, List<String> selectors) {
        Set<TableName> selected =
                new HashSet<>(selectors.isEmpty() ? project.definitions().keySet() : Set.of());
        for (String selector : selectors) {
            Set<TableName> named =
                    named(project, selector.replaceAll("^\\+|\\+$", "").toLowerCase(Locale.ROOT));
            selected.addAll(named);
            if (selector.startsWith("+")) {
                selected.addAll(withInputs(project, named));
            }
            if (selector.endsWith("+")) {
                selected.addAll(withReaders(project, named));
            }
        }
        return selected;
    }

    private static Set<TableName> named(Project project, String glob) {
        Pattern pattern = Pattern.compile(
                Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
        Set<TableName> named = project.definitions().keySet().stream()
                .filter(table -> pattern.matcher(table.toString()).matches()
                        || pattern.matcher(table.schema() + "." + table.table()).matches())
                .collect(toSet());
        if (named.isEmpty()) {
            throw new UserError(Words.quote(glob) + " selects no source or model."
                    + Words.suggestOrList(glob, project.definitions().keySet()));
        }
        return named;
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
