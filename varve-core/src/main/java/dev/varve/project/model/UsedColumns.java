package dev.varve.project.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Window;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The columns of an input whose values can change what a model holds. Names are in lower case, and the input need not have them.
 *
 * @param allBut if given, the query uses every column that is not a system column, but for these
 * @param bySettings those that only the input's settings use, to decide which rows the query sees
 */
public record UsedColumns(Set<String> named, Optional<Set<String>> allBut, Set<String> bySettings)
        implements Predicate<String> {
    public static final UsedColumns EVERYTHING =
            new UsedColumns(SystemColumns.NAMES, Optional.of(Set.of()), Set.of(ColumnIds.ROW_ORDER));

    /** @param words every word of the model and its views. A query sees a system column only if it is among them */
    static UsedColumns of(
            Input input, Collection<ColumnUse> uses, Set<String> words, Window.Mode mode, Optional<String> by) {
        List<ColumnUse> own =
                uses.stream().filter(use -> use.table().equals(input.table())).toList();
        Set<String> bySettings = new HashSet<>(by.stream().toList());
        if (mode != Window.Mode.STORED) {
            bySettings.addAll(input.decidingColumns());
        }
        Set<String> named = Stream.of(
                        own.stream().map(ColumnUse::column),
                        words.stream().filter(SystemColumns::includes),
                        by.stream())
                .flatMap(some -> some)
                .filter(name -> !name.isEmpty())
                .collect(toSet());
        Optional<Set<String>> allBut = own.stream()
                .flatMap(use -> use.allBut().stream())
                .reduce((one, other) -> one.stream().filter(other::contains).collect(toSet()));
        // A condition can reach columns that it does not name.
        return new UsedColumns(
                named,
                bySettings.contains("columns") || bySettings.contains("stored") || bySettings.contains("#")
                        ? Optional.of(Set.of())
                        : allBut,
                bySettings);
    }

    /** Returns these columns, with or without the order of the rows. */
    public UsedColumns withSequence(boolean counts) {
        Set<String> others = new HashSet<>(bySettings);
        others.remove(ColumnIds.SEQUENCE);
        if (counts) {
            others.add(ColumnIds.SEQUENCE);
        }
        return new UsedColumns(named, allBut, others);
    }

    /** Returns whether the query itself uses the column. */
    public boolean byQuery(String column) {
        String name = column.toLowerCase(Locale.ROOT);
        return named.contains(name)
                || allBut.filter(except -> !except.contains(name)
                                && !SystemColumns.includes(name)
                                && !ColumnIds.MARKS.contains(name))
                        .isPresent();
    }

    @Override
    public boolean test(String column) {
        return byQuery(column) || bySettings.contains(column.toLowerCase(Locale.ROOT));
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object();
        new TreeSet<>(named).forEach(json.putArray("named")::add);
        allBut.ifPresent(except -> new TreeSet<>(except).forEach(json.putArray("allBut")::add));
        new TreeSet<>(bySettings).forEach(json.putArray("bySettings")::add);
        return json;
    }

    static UsedColumns fromJson(JsonNode json) {
        Function<String, Set<String>> names = field -> Set.copyOf(Json.list(json.path(field), JsonNode::asText));
        return json.isMissingNode()
                ? EVERYTHING
                : new UsedColumns(
                        names.apply("named"),
                        Optional.of("allBut").filter(json::has).map(names),
                        names.apply("bySettings"));
    }
}
