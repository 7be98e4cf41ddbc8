package dev.varve.command.inspect;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.KnownTables;
import dev.varve.project.Expectation;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.TableRules;
import dev.varve.project.model.ColumnFlow;
import dev.varve.project.model.ColumnUse;
import dev.varve.project.model.ColumnUse.How;
import dev.varve.project.model.Input;
import dev.varve.project.model.PreviousSlice;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.SliceLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows a column through the project's queries as they are now, and through its views. */
public final class ColumnTracer {
    /**
     * @param how between this column and the one from which it was reached
     * @param headers for a source's column, its spellings in the landing files
     * @param repeated whether what lies beyond it is left out, since the tree has that already
     */
    public record Node(
            TableName table,
            String column,
            Optional<How> how,
            List<String> headers,
            List<Node> next,
            boolean repeated) {}

    private record Place(TableName table, String column) {}

    /** Where a column is used in more than one way, the first of these names the link. */
    private static final List<How> TELLING = List.of(How.DERIVE, How.COPY, How.FILTER);

    private final Project project;
    private final Catalog catalog;
    private final Map<TableName, List<String>> columns = new HashMap<>();
    private final Map<TableName, ColumnFlow> flows = new HashMap<>();
    private final Map<Place, Map<Place, How>> inputs = new HashMap<>();
    private final Set<Place> expanded = new HashSet<>();

    public ColumnTracer(Project project, Catalog catalog) {
        this.project = project;
        this.catalog = catalog;
    }

    public Node upstream(TableName table, String column) {
        return tree(place(table, column), Optional.empty(), this::inputs);
    }

    public Node downstream(TableName table, String column) {
        if (project.isView(table)) {
            throw new UserError(
                    table + " is a view, which its readers see through. Follow a column of a table that it reads.");
        }
        return tree(place(table, column), Optional.empty(), this::readers);
    }

    private Place place(TableName table, String column) {
        if (!project.definitions().containsKey(table)) {
            new KnownTables(project, catalog).stored(table);
        }
        List<String> all = columns(table);
        return new Place(
                table,
                all.stream()
                        .filter(column::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(() -> new UserError("%s has no column %s.%s"
                                .formatted(
                                        table,
                                        column,
                                        all.isEmpty()
                                                ? " It has none until it is first loaded."
                                                : Words.suggestOrList(column, all)))));
    }

    private Node tree(Place place, Optional<How> how, Function<Place, Map<Place, How>> links) {
        Map<Place, How> linked = links.apply(place);
        boolean repeated = !expanded.add(place) && !linked.isEmpty();
        List<Node> next = new ArrayList<>();
        if (!repeated) {
            linked.entrySet().stream()
                    .sorted(Comparator.comparing(link -> link.getValue() == How.FILTER))
                    .forEach(link -> next.add(tree(link.getKey(), Optional.of(link.getValue()), links)));
        }
        return new Node(place.table, place.column, how, headers(place), next, repeated);
    }

    private List<String> headers(Place place) {
        return catalog.snapshot(place.table).settledColumns().orElse(List.of()).stream()
                .filter(settled -> settled.name().equals(place.column))
                .flatMap(settled -> Stream.concat(settled.header().stream(), settled.was().stream()))
                .distinct()
                .toList();
    }

    private Map<Place, How> readers(Place place) {
        Map<Place, How> readers = new LinkedHashMap<>();
        for (Model model : project.models()) {
            if (!model.isView() && model.reads().inputs().contains(place.table)) {
                columns(model.name()).stream()
                        .filter(column -> !SystemColumns.includes(column))
                        .map(column -> new Place(model.name(), column))
                        .forEach(reader -> Optional.ofNullable(inputs(reader).get(place))
                                .ifPresent(how -> readers.put(reader, how)));
            }
        }
        return readers;
    }

    private Map<Place, How> inputs(Place place) {
        return inputs.computeIfAbsent(
                place,
                any -> project.model(place.table)
                        .map(model -> inputs(model, place.column.toLowerCase(Locale.ROOT)))
                        .orElse(Map.of()));
    }

    private Map<Place, How> inputs(Model model, String column) {
        ColumnFlow flow = flow(model);
        ResolvedModel resolved = ResolvedModel.of(project, model);
        List<ColumnUse> uses = new ArrayList<>(flow.filters());
        boolean isValidity = model.layout() == SliceLayout.HISTORY && Scd2Sql.isValidity(column);
        uses.addAll(isValidity ? ColumnUse.as(How.DERIVE, flow.values()) : flow.column(column));
        decidingColumns(model).forEach(deciding -> uses.addAll(ColumnUse.as(How.FILTER, flow.column(deciding))));
        removingChecks(model)
                .forEach(check -> uses.addAll(ColumnUse.as(How.FILTER, ColumnFlow.usedBy(check.condition(), model))));
        Map<Place, How> found = new LinkedHashMap<>();
        for (Input input : Stream.concat(
                        resolved.inputs().stream(), resolved.previous().map(PreviousSlice::input).stream())
                .toList()) {
            for (String name : columns(input.table())) {
                Stream<How> bySettings = Stream.of(How.FILTER)
                        .filter(any -> input.used().bySettings().contains(name.toLowerCase(Locale.ROOT)));
                Stream.concat(
                                uses.stream()
                                        .filter(use -> use.table().equals(input.table()) && use.covers(name))
                                        .map(ColumnUse::how),
                                bySettings)
                        .min(Comparator.comparing(TELLING::indexOf))
                        .ifPresent(how -> found.put(new Place(input.table(), name), how));
            }
        }
        return found;
    }

    /** The words of the model's settings that decide which of the query's rows it keeps. */
    private static Set<String> decidingColumns(Model model) {
        TableRules rules = model.rules();
        Set<String> names = new HashSet<>(rules.orderBy());
        if (!rules.orderBy().isEmpty()) {
            names.addAll(rules.key());
        }
        model.options().timeColumn().ifPresent(names::add);
        Stream.concat(
                        rules.deleteWhen().stream(),
                        removingChecks(model)
                                .map(check -> check.condition().sql().text()))
                .forEach(condition -> names.addAll(new SqlText(condition, model.dialect()).names()));
        return names;
    }

    private static Stream<Expectation.Check> removingChecks(Model model) {
        return model.rules().checks().stream().filter(check -> check.action().removesRows());
    }

    private ColumnFlow flow(Model model) {
        return flows.computeIfAbsent(
                model.name(),
                name -> ColumnFlow.of(
                        model,
                        (table, column) -> catalog.snapshot(table).schema().has(column)));
    }

    /** A table's stored columns, and those that its query or its settings would give it. */
    private List<String> columns(TableName table) {
        List<String> known = columns.get(table);
        if (known == null) {
            Stream<String> coming = project
                    .model(table)
                    .map(model -> flow(model)
                            .names(input -> (input.equals(table)
                                            ? model.options().types().names()
                                            : columns(input))
                                    .stream()
                                            .filter(name -> !SystemColumns.includes(name))
                                            .toList()))
                    .orElseGet(() -> Input.of(project, table).declared().names())
                    .stream();
            Schema stored = catalog.snapshot(table).schema();
            known = Stream.concat(stored.names().stream(), coming.filter(name -> !stored.has(name)))
                    .toList();
            columns.put(table, known);
        }
        return known;
    }
}
