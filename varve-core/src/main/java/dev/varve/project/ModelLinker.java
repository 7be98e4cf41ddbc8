package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.OrderDependence;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves what a model says about its inputs, once those are resolved themselves. */
final class ModelLinker {
    private final Model model;
    private final YamlValue header;
    private final Map<TableName, TableDefinition> known;
    private final Globals globals;
    private final BusinessCalendar calendar;
    private final Map<TableName, Model> views = new LinkedHashMap<>();
    private final Set<TableName> inputs = new TreeSet<>();
    private final Set<TableName> queried = new TreeSet<>();

    ModelLinker(
            ModelReader.Draft draft,
            Map<TableName, TableDefinition> known,
            Globals globals,
            BusinessCalendar calendar) {
        this.calendar = calendar;
        this.globals = globals;
        this.model = draft.model();
        this.header = draft.header();
        this.known = known;
    }

    Model link() {
        for (TableName table : model.references().keySet()) {
            if (known.get(table) instanceof Model view && view.isView()) {
                if (view.dialect() != model.dialect()) {
                    throw model.place()
                            .atLine(model.references().getOrDefault(table, 1))
                            .error(
                                    "the view %s is written for %s, and is read in place, so this model needs the same engine. Or store the view, with kind: table."
                                            .formatted(table, Words.of(view.dialect())));
                }
                view.reads().views().forEach(inner -> views.putIfAbsent(inner.name(), inner));
                views.putIfAbsent(table, view);
            }
            inputs.addAll(stored(table));
        }
        model.query().references().keySet().forEach(table -> queried.addAll(stored(table)));
        queried.retainAll(inputs);
        checkParameters();
        model.options()
                .history()
                .ifPresent(history -> history.rows()
                        .references()
                        .keySet()
                        .forEach(table -> sliced(stored(table)).forEach(input -> {
                            throw header.get("history")
                                    .error(
                                            "%s has slices, and an earlier history is one table for all time. Give its source delivery: static."
                                                    .formatted(input));
                        })));
        Set<TableName> optional = header.get("optional").items().stream()
                .flatMap(item -> inputsNamed(item.text(), item).stream())
                .collect(toSet());
        Map<TableName, ReadWindow> windows = reads();
        Optional<TableName> follows = follows(windows);
        Grain grain =
                model.kind() == DeclaredKind.APPEND && !header.get("grain").isGiven()
                        ? grainOf(follows.orElseThrow())
                        : model.grain();
        KeepPolicy.check(header.get("keep"), grain);
        queried.forEach(table -> requireNesting(table, grain, windows.get(table), follows));
        return model.with(
                model.schedule().at(grain),
                new ModelReads(
                        List.copyOf(inputs),
                        inputs.stream()
                                .filter(table -> !queried.contains(table))
                                .collect(toSet()),
                        List.copyOf(views.values()),
                        windows,
                        optional,
                        follows,
                        readsPrevious(),
                        rowOrder()));
    }

    /** Rows that count at the start of their week would all go to the month in which it begins, and the other way round. */
    private void requireNesting(
            TableName table, Grain grain, @Nullable ReadWindow window, Optional<TableName> follows) {
        boolean countsBySlice = (known.get(table) instanceof Model input
                        && (input.kind() == DeclaredKind.INTERVAL || input.kind() == DeclaredKind.APPEND))
                || follows.equals(Optional.of(table));
        Grain across =
                window instanceof ReadWindow.ToDate since && !grain.cutsAcross(grainOf(table)) ? since.period() : grain;
        if (countsBySlice
                && across.cutsAcross(grainOf(table))
                && !(window instanceof ReadWindow.By || window instanceof ReadWindow.Latest)) {
            throw model.place()
                    .atLine(model.references().getOrDefault(table, 1))
                    .error(
                            "%s goes by the %s, and reads %s, which has a slice for each %s. A week can lie in two months, so its rows would count in the wrong one. Read a table of days instead."
                                    .formatted(model.name(), across, table, grainOf(table)));
        }
    }

    private ModelReads.RowOrder rowOrder() {
        Stream<ModelQuery> queries =
                Stream.concat(model.statements(), views.values().stream().map(Model::query));
        boolean depends = queries.map(ModelQuery::sql)
                .flatMap(sql -> Stream.concat(
                        Stream.of(sql), globals.calledBy(sql).stream().map(Macro::definition)))
                .anyMatch(OrderDependence::in);
        return depends || model.query().python().isPresent() ? ModelReads.RowOrder.USED : ModelReads.RowOrder.IGNORED;
    }

    private List<TableName> stored(TableName table) {
        return known.get(table) instanceof Model view && view.isView()
                ? view.reads().inputs()
                : List.of(table);
    }

    private Grain grainOf(TableName table) {
        return Project.grainOf(table, known);
    }

    /** A view stands for the tables that it reads. */
    private List<TableName> inputsNamed(String name, YamlValue setting) {
        return TableName.tryParse(name)
                .filter(table -> inputs.contains(table) || views.containsKey(table))
                .map(this::stored)
                .orElseThrow(() ->
                        setting.error("the query does not read " + name + "." + Words.suggestOrList(name, inputs)));
    }

    private List<TableName> sliced(Collection<TableName> tables) {
        return tables.stream().filter(table -> grainOf(table) != Grain.WHOLE).toList();
    }

    private Optional<TableName> follows(Map<TableName, ReadWindow> windows) {
        YamlValue follows = header.get("follows");
        if (model.options().watermark().isPresent()) {
            follows.refuse("and watermark exclude each other. Keep one.");
        }
        if (model.options().watermark().isPresent() || !model.kind().takes("follows")) {
            return Optional.empty();
        }
        List<TableName> candidates = sliced(follows.isGiven() ? inputsNamed(follows.text(), follows) : queried).stream()
                .filter(table -> queried.contains(table) && !(windows.get(table) instanceof ReadWindow.Latest))
                .toList();
        YamlValue blamed = follows.isGiven() ? follows : header.get("kind");
        if (candidates.isEmpty()) {
            throw blamed.error("the kind %s follows an input that has slices, and there is none. %s"
                    .formatted(
                            Words.of(model.kind()),
                            model.kind().takes("watermark")
                                    ? "Add a watermark, or use kind: table."
                                    : "Use kind: table."));
        }
        if (candidates.size() > 1) {
            throw blamed.error("say which input this model follows, such as follows: %s. It reads %s."
                    .formatted(candidates.get(0), Words.list(candidates)));
        }
        return Optional.of(candidates.get(0));
    }

    private Map<TableName, ReadWindow> reads() {
        Map<TableName, ReadWindow> reads = new TreeMap<>();
        for (YamlValue entry : header.get("read").entries()) {
            if (!isSelf(entry)) {
                reads.putAll(
                        new ReadWindowReader(model, known, calendar).read(entry, inputsNamed(entry.name(), entry)));
            }
        }
        return reads;
    }

    private boolean isSelf(YamlValue entry) {
        return TableName.tryParse(entry.name()).equals(Optional.of(model.name()));
    }

    private boolean readsPrevious() {
        Optional<YamlValue> own =
                header.get("read").entries().stream().filter(this::isSelf).findFirst();
        Integer line = model.query().references().get(model.name());
        if (own.isEmpty()) {
            if (line != null) {
                throw model.place()
                        .atLine(line)
                        .error(
                                "%s reads itself, which is a cycle. For a running total, show it its own slice before, with read: {%1$s: previous}."
                                        .formatted(model.name()));
            }
            return false;
        }
        YamlValue entry = own.get();
        if (entry.isMapping() || !entry.text().equalsIgnoreCase(ReadWindowReader.PREVIOUS)) {
            throw entry.error(
                    "of itself, a model can read only its slice before. Write %s: previous.".formatted(model.name()));
        }
        if (!model.kind().storesSlices()) {
            throw entry.error(
                    "the kind %s stores no slices, so there is no previous one. Use kind: interval, snapshot or append."
                            .formatted(Words.of(model.kind())));
        }
        if (model.statements().noneMatch(statement -> statement.references().containsKey(model.name()))) {
            throw entry.error("the query does not read " + model.name() + ". Select from it, or remove this entry.");
        }
        if (model.options().types().columns().isEmpty()) {
            throw entry.error(
                    "the first slice has no slice before it to take columns from. Declare each column that the query reads of %s, with its type, such as columns: {%s: {type: long}}."
                            .formatted(model.name(), carriedColumn()));
        }
        if (model.schedule().freezeAfter().isEmpty()) {
            header.get("keep")
                    .refuse(
                            "would drop the slices through which a correction has to run forward. To say that old slices take no corrections, set freeze_after too.");
        }
        return true;
    }

    /** Returns, for an example, a column that the query most likely reads of its slice before: one that it both gives and uses. */
    private String carriedColumn() {
        List<SqlText.Token> tokens = model.query().sql().tokens();
        return IntStream.range(1, tokens.size())
                .filter(i -> tokens.get(i - 1).is("as")
                        && model.query()
                                .sql()
                                .selectedNames()
                                .contains(tokens.get(i).name()))
                .mapToObj(i -> tokens.get(i).name())
                .max(Comparator.comparing(name -> tokens.stream()
                        .filter(token -> token.name().equals(name))
                        .count()))
                .orElse("total");
    }

    private void checkParameters() {
        for (Model reader :
                Stream.concat(Stream.of(model), views.values().stream()).toList()) {
            SqlText query = reader.query().sql();
            checkParameters(query, token -> reader.place().atLine(query.line(token.start())), true);
        }
        model.rules()
                .checks()
                .forEach(check -> checkParameters(
                        check.condition().sql(), token -> check.condition().place(), false));
    }

    private void checkParameters(SqlText sql, Function<SqlText.Token, FileLine> places, boolean ofQuery) {
        sql.parameters().forEach(parameter -> checkParameter(parameter, places.apply(parameter), ofQuery));
        for (Macro macro : globals.calledBy(sql)) {
            macro.definition()
                    .parameters()
                    .forEach(parameter -> checkParameter(
                            parameter, macro.place().atLine(macro.definition().line(parameter.start())), ofQuery));
        }
    }

    private void checkParameter(SqlText.Token parameter, FileLine place, boolean ofQuery) {
        String name = parameter.name();
        if (!Variables.BUILT_IN.contains(name) && !globals.variables().containsKey(name)) {
            throw place.error("unknown parameter %s.%s A variable of your own goes under vars in varve.yaml."
                    .formatted(
                            parameter.text(),
                            Words.suggestOrList(
                                    parameter.text(),
                                    Stream.concat(Variables.BUILT_IN.stream(), globals.variables().keySet().stream())
                                            .map(each -> "$" + each)
                                            .toList())));
        }
        if (model.isView()) {
            return;
        }
        if (Set.of("slice", "start", "end").contains(name) && model.grain() == Grain.WHOLE) {
            throw place.error("%s has no value in %s, which has no slices. Use kind: snapshot or interval."
                    .formatted(parameter.text(), model.name()));
        }
        if (name.equals("watermark") && (!ofQuery || model.options().watermark().isEmpty())) {
            throw place.error(
                    ofQuery
                            ? "$watermark has no value in %s, which has no watermark. Use kind: merge with watermark: {column: …}."
                                    .formatted(model.name())
                            : "$watermark has no value in a check.");
        }
    }
}
