package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.project.ModelQuery;
import dev.varve.project.model.ColumnUse.How;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.QueryShape.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Resolves the names in a query. It errs toward more: a name stands for all that it could mean, in its own scope and in every one around it. */
final class FlowResolver {
    private final Map<TableName, ColumnFlow> views = new HashMap<>();
    private final BiPredicate<TableName, String> hasColumn;

    private record Named(String name, ColumnFlow flow) {}

    /** @param items those of the select list so far, which may be named too */
    private record Scope(
            Map<String, ColumnFlow> ctes, List<Named> relations, List<ColumnFlow.Output> items, Optional<Scope> outer) {
        static final Scope TOP = new Scope(Map.of(), List.of(), List.of(), Optional.empty());

        Scope inner(List<Named> visible, List<ColumnFlow.Output> listed) {
            return new Scope(ctes, visible, listed, Optional.of(this));
        }

        Scope withCte(String name, ColumnFlow flow) {
            Map<String, ColumnFlow> all = new HashMap<>(ctes);
            all.put(name, flow);
            return new Scope(all, relations, items, outer);
        }
    }

    /** @param views each after those that it reads */
    FlowResolver(List<Model> views, BiPredicate<TableName, String> hasColumn) {
        this.hasColumn = hasColumn;
        views.forEach(view -> this.views.put(view.name(), flow(view.query())));
    }

    ColumnFlow flow(ModelQuery query) {
        return flow(query.outline().shape(), Scope.TOP);
    }

    private ColumnFlow flow(QueryShape shape, Scope scope) {
        if (shape instanceof QueryShape.Table table) {
            return Optional.ofNullable(scope.ctes.get(table.name()))
                    .or(() -> TableName.tryParse(table.name())
                            .map(name -> views.getOrDefault(name, ColumnFlow.ofTable(name))))
                    .orElse(ColumnFlow.beside(List.of()));
        }
        if (shape instanceof QueryShape.Alias alias) {
            return flow(alias.input(), scope).renamed(alias.columns());
        }
        if (shape instanceof QueryShape.With with) {
            return flow(with.body(), scope.withCte(with.name(), flow(with.definition(), scope)));
        }
        if (shape instanceof QueryShape.Union union) {
            return ColumnFlow.union(
                    union.branches().stream().map(branch -> flow(branch, scope)).toList(), union.byName());
        }
        if (shape instanceof QueryShape.Opaque opaque) {
            return opaque(opaque, scope);
        }
        return select(shape instanceof QueryShape.Select select ? select : QueryShape.Select.allOf(shape), scope);
    }

    private ColumnFlow opaque(QueryShape.Opaque opaque, Scope scope) {
        Set<ColumnUse> uses = new HashSet<>();
        List<Named> inputs = relations(new QueryShape.Join(opaque.inputs(), List.of()), scope, uses);
        inputs.forEach(input -> uses.addAll(input.flow.everything()));
        Set.copyOf(uses).forEach(use -> uses.add(ColumnUse.ofAll(use.table(), Set.of())));
        opaque.terms()
                .forEach(term -> uses.addAll(uses(term, inputs.isEmpty() ? scope : scope.inner(inputs, List.of()))));
        return new ColumnFlow(List.of(new ColumnFlow.Listed("", uses)), ColumnUse.as(How.FILTER, uses), false);
    }

    /** Returns the relations that a FROM clause brings into scope, and adds to the uses that decide its rows. */
    private List<Named> relations(QueryShape from, Scope scope, Set<ColumnUse> filters) {
        if (from instanceof QueryShape.Join join) {
            List<Named> all = new ArrayList<>();
            join.inputs()
                    .forEach(input -> all.addAll(relations(
                            input, all.isEmpty() ? scope : scope.inner(List.copyOf(all), List.of()), filters)));
            join.conditions().forEach(condition -> filters.addAll(uses(condition, scope.inner(all, List.of()))));
            return all;
        }
        ColumnFlow flow = flow(from, scope);
        filters.addAll(flow.filters());
        String name = from instanceof QueryShape.Table table
                ? table.name().replaceFirst(".*\\.", "")
                : from instanceof QueryShape.Alias alias ? alias.name() : "";
        return List.of(new Named(name, flow));
    }

    private ColumnFlow select(QueryShape.Select select, Scope outer) {
        Set<ColumnUse> filters = new HashSet<>();
        List<Named> relations = relations(select.from(), outer, filters);
        List<ColumnFlow.Output> outputs = new ArrayList<>();
        List<ColumnFlow.Output> named = new ArrayList<>();
        Scope scope = outer.inner(relations, named);
        boolean positional = true;
        for (QueryShape.Item item : select.items()) {
            if (item instanceof QueryShape.Value value) {
                ColumnFlow.Listed output = new ColumnFlow.Listed(
                        value.name(),
                        ColumnUse.as(
                                value.form() == QueryShape.Form.COLUMN ? How.COPY : How.DERIVE,
                                uses(value.term(), scope)));
                outputs.add(output);
                named.add(output);
                if (value.term().star()) {
                    // It may stand for many columns, each with a name of its own.
                    outputs.add(new ColumnFlow.Listed("", output.uses()));
                }
                if (value.form() == QueryShape.Form.GENERATOR) {
                    filters.addAll(output.uses());
                }
                positional &= !value.term().star() && value.form() != QueryShape.Form.GENERATOR;
            } else if (item instanceof QueryShape.Star star) {
                List<Named> starred = relations.stream()
                        .filter(relation -> star.relation().isEmpty() || relation.name.equals(star.relation()))
                        .toList();
                starred.forEach(relation -> relation.flow.without(star.except()).forEach(outputs::add));
                if (starred.isEmpty() && !star.relation().isEmpty()) {
                    outputs.add(new ColumnFlow.Listed("", uses(List.of(star.relation()), scope)));
                }
                positional &= select.items().size() == 1
                        && star.except().isEmpty()
                        && starred.size() == 1
                        && starred.get(0).flow.positional();
            }
        }
        select.conditions().forEach(condition -> filters.addAll(uses(condition, scope)));
        for (int i = 0; i < outputs.size(); i++) {
            if (select.comparesRows()
                    || (positional
                            ? select.ordinals().contains(i + 1)
                            : !select.ordinals().isEmpty())) {
                filters.addAll(outputs.get(i).uses());
            }
        }
        return new ColumnFlow(outputs, ColumnUse.as(How.FILTER, filters), positional);
    }

    private Set<ColumnUse> uses(Term term, Scope scope) {
        Set<ColumnUse> uses = new HashSet<>();
        term.names().forEach(name -> uses.addAll(uses(name, scope)));
        term.values().forEach(query -> uses.addAll(flow(query, scope).everything()));
        term.tests().forEach(query -> uses.addAll(flow(query, scope).filters()));
        if (term.star()) {
            scope.relations.forEach(relation -> uses.addAll(relation.flow.values()));
        }
        return uses;
    }

    /** A name may begin with a column or an item, and any of its parts may be a relation. What follows a column is a field of it. */
    private Set<ColumnUse> uses(List<String> name, Scope scope) {
        Set<ColumnUse> uses = new HashSet<>();
        String first = name.get(0);
        boolean isColumn = name.size() == 1
                && scope.relations.stream().anyMatch(relation -> relation.flow.surelyHas(first, hasColumn));
        for (Named relation : scope.relations) {
            uses.addAll(ColumnUse.as(name.size() == 1 ? How.COPY : How.DERIVE, relation.flow.column(first)));
            for (int i = 0; i < name.size(); i++) {
                if (name.get(i).equals(relation.name) && i + 1 < name.size()) {
                    uses.addAll(ColumnUse.as(
                            i + 2 == name.size() ? How.COPY : How.DERIVE, relation.flow.column(name.get(i + 1))));
                } else if (name.get(i).equals(relation.name) && !isColumn && (i == 0 || !isQualified(name, scope))) {
                    uses.addAll(ColumnUse.as(How.DERIVE, relation.flow.values()));
                }
            }
        }
        // DuckDB lets alias.x name an item.
        String item = first.equals("alias") && name.size() > 1 ? name.get(1) : first;
        scope.items.stream()
                .filter(output -> output instanceof ColumnFlow.Listed listed
                        && listed.name().equals(item))
                .forEach(output -> uses.addAll(output.uses()));
        scope.outer.ifPresent(around -> uses.addAll(uses(name, around)));
        return uses;
    }

    /** Returns whether the name is of a relation's column, as {@code s.pay} is, so that it does not end with another relation. */
    private boolean isQualified(List<String> name, Scope scope) {
        return scope.relations.stream()
                .anyMatch(relation ->
                        relation.name.equals(name.get(0)) && relation.flow.surelyHas(name.get(1), hasColumn));
    }
}
