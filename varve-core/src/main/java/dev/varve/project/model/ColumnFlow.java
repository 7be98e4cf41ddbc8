package dev.varve.project.model;

import static java.util.stream.Collectors.toSet;

import dev.varve.project.Model;
import dev.varve.project.ModelQuery;
import dev.varve.project.model.ColumnUse.How;
import dev.varve.shared.schema.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where a relation's columns come from. It is worked out without the tables' columns, so it holds however those change.
 *
 * @param filters the uses that decide which rows there are
 * @param positional whether each output is one column, in this order
 */
public record ColumnFlow(List<Output> outputs, Set<ColumnUse> filters, boolean positional) {
    private static final Pattern NUMBERED = Pattern.compile("(.*)[_:]\\d+");

    sealed interface Output {
        Set<ColumnUse> uses();

        /** Returns its uses, if it may be the column of this name. */
        Optional<Set<ColumnUse>> as(String column);
    }

    /** @param name empty for columns whose names are not known */
    record Listed(String name, Set<ColumnUse> uses) implements Output {
        @Override
        public Optional<Set<ColumnUse>> as(String column) {
            return name.isEmpty()
                    ? Optional.of(ColumnUse.as(How.DERIVE, uses))
                    : Optional.of(uses).filter(any -> name.equals(column));
        }
    }

    /** A stored table's columns, whichever they are. */
    record Stored(TableName table, Set<String> except) implements Output {
        @Override
        public Set<ColumnUse> uses() {
            return Set.of(ColumnUse.ofAll(table, except));
        }

        @Override
        public Optional<Set<ColumnUse>> as(String column) {
            return Optional.of(Set.of(ColumnUse.of(table, column))).filter(any -> !except.contains(column));
        }
    }

    /**
     * Follows a model's query through its views.
     *
     * @param hasColumn tells a column from the whole row where a table and a column have one name. Where it is false, both count
     */
    public static ColumnFlow of(Model model, BiPredicate<TableName, String> hasColumn) {
        return new FlowResolver(model.reads().views(), hasColumn).flow(model.query());
    }

    /** Returns what a model's check, or its earlier history, uses of other tables. */
    public static Set<ColumnUse> usedBy(ModelQuery lookup, Model model) {
        return new FlowResolver(model.reads().views(), (table, column) -> false)
                .flow(lookup)
                .everything();
    }

    static ColumnFlow ofTable(TableName table) {
        return new ColumnFlow(
                List.of(new Stored(table, Set.of())),
                Set.of(new ColumnUse(table, "", Optional.empty(), How.FILTER)),
                false);
    }

    /** What the values of a column are made from. */
    public Set<ColumnUse> column(String name) {
        Set<ColumnUse> uses = new HashSet<>();
        outputs.forEach(output -> output.as(name).ifPresent(uses::addAll));
        // An engine numbers the second of two columns with one name.
        Matcher numbered = NUMBERED.matcher(name);
        if (numbered.matches() && mayRepeat(numbered.group(1))) {
            uses.addAll(column(numbered.group(1)));
        }
        return uses;
    }

    private boolean mayRepeat(String name) {
        return outputs.stream().filter(output -> output.as(name).isPresent()).count() > 1;
    }

    /** What the values of all its columns are made from. */
    public Set<ColumnUse> values() {
        return outputs.stream().flatMap(output -> output.uses().stream()).collect(toSet());
    }

    public Set<ColumnUse> everything() {
        return Stream.concat(values().stream(), filters.stream()).collect(toSet());
    }

    /** The names of its columns, as far as they can be told. */
    public List<String> names(Function<TableName, List<String>> columns) {
        return outputs.stream()
                .flatMap(output -> output instanceof Stored stored
                        ? columns.apply(stored.table).stream()
                                .filter(name ->
                                        stored.as(name.toLowerCase(Locale.ROOT)).isPresent())
                        : Stream.of(((Listed) output).name))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    boolean surelyHas(String name, BiPredicate<TableName, String> hasColumn) {
        return outputs.stream()
                .anyMatch(output -> output instanceof Stored stored
                        ? !stored.except.contains(name) && hasColumn.test(stored.table, name)
                        : ((Listed) output).name.equals(name));
    }

    /** The outputs that a star gives. A name that may come twice stays, since its second column then has another. */
    Stream<Output> without(Set<String> excluded) {
        Set<String> gone = excluded.stream().filter(name -> !mayRepeat(name)).collect(toSet());
        return outputs.stream()
                .filter(output -> !(output instanceof Listed listed && gone.contains(listed.name)))
                .map(output -> output instanceof Stored stored
                        ? new Stored(
                                stored.table,
                                Stream.concat(stored.except.stream(), gone.stream())
                                        .collect(toSet()))
                        : output);
    }

    ColumnFlow renamed(List<String> names) {
        if (names.isEmpty() || !positional) {
            return names.isEmpty() ? this : blurred();
        }
        return new ColumnFlow(
                IntStream.range(0, outputs.size())
                        .mapToObj(i -> i < names.size()
                                ? new Listed(names.get(i), outputs.get(i).uses())
                                : outputs.get(i))
                        .toList(),
                filters,
                true);
    }

    /** The same rows, where any column may be made from any of these. */
    private ColumnFlow blurred() {
        return new ColumnFlow(List.of(new Listed("", values())), filters, false);
    }

    /** The columns of all, side by side. */
    static ColumnFlow beside(List<ColumnFlow> flows) {
        return flows.size() == 1
                ? flows.get(0)
                : new ColumnFlow(
                        flows.stream().flatMap(flow -> flow.outputs.stream()).toList(),
                        flows.stream().flatMap(flow -> flow.filters.stream()).collect(toSet()),
                        false);
    }

    static ColumnFlow union(List<ColumnFlow> branches, boolean byName) {
        ColumnFlow all = beside(branches);
        List<Output> first = branches.get(0).outputs;
        if (byName
                || !branches.stream().allMatch(branch -> branch.positional && branch.outputs.size() == first.size())) {
            return byName ? all : all.blurred();
        }
        return new ColumnFlow(
                IntStream.range(0, first.size())
                        .<Output>mapToObj(i -> new Listed(
                                ((Listed) first.get(i)).name,
                                branches.stream()
                                        .flatMap(branch -> branch.outputs.get(i).uses().stream())
                                        .collect(toSet())))
                        .toList(),
                all.filters,
                true);
    }
}
