package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import dev.varve.schema.TableName;
import dev.varve.sql.SqlText;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import dev.varve.time.TimeSpan;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Resolves what a model says about its inputs, once those are resolved themselves. */
final class ModelLinker {
    private final Model model;
    private final YamlValue header;
    private final Map<TableName, TableDefinition> known;
    private final Map<TableName, Model> views = new LinkedHashMap<>();
    private final Set<TableName> inputs = new TreeSet<>();

    ModelLinker(ModelReader.Draft draft, Map<TableName, TableDefinition> known) {
        this.model = draft.model();
        this.header = draft.header();
        this.known = known;
    }

    Model link() {
        for (TableName table : model.query().references().keySet()) {
            if (known.get(table) instanceof Model view && view.isView()) {
                if (view.dialect() != model.dialect()) {
                    throw model.place()
                            .atLine(model.query().references().getOrDefault(table, 1))
                            .error(
                                    "the view %s is written for %s, and is read in place, so this model needs the same engine. Or store the view, with kind: table."
                                            .formatted(table, Words.of(view.dialect())));
                }
                view.reads().views().forEach(inner -> views.putIfAbsent(inner.name(), inner));
                views.putIfAbsent(table, view);
            }
            inputs.addAll(stored(table));
        }
        checkParameters();
        Set<TableName> optional = header.get("optional").items().stream()
                .flatMap(item -> inputsNamed(item.text(), item).stream())
                .collect(toSet());
        Optional<TableName> follows = follows();
        Grain grain =
                model.kind() == DeclaredKind.APPEND && !header.get("grain").isGiven()
                        ? grainOf(follows.orElseThrow())
                        : model.grain();
        KeepPolicy.check(header.get("keep"), grain);
        return model.with(
                model.schedule().at(grain),
                new ModelReads(List.copyOf(inputs), List.copyOf(views.values()), reads(), optional, follows));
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

    private Optional<TableName> follows() {
        YamlValue follows = header.get("follows");
        if (model.options().watermark().isPresent()) {
            follows.refuse("and watermark exclude each other. Keep one.");
        }
        if (model.options().watermark().isPresent() || !model.kind().takes("follows")) {
            return Optional.empty();
        }
        List<TableName> candidates = sliced(follows.isGiven() ? inputsNamed(follows.text(), follows) : inputs);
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

    private Map<TableName, ModelReads.Read> reads() {
        Map<TableName, ModelReads.Read> reads = new TreeMap<>();
        for (YamlValue entry : header.get("read").entries()) {
            List<TableName> tables = inputsNamed(entry.name(), entry);
            if (entry.isMapping()) {
                if (model.kind() != DeclaredKind.INTERVAL) {
                    throw entry.error("a by: read needs kind: interval.");
                }
                if (tables.size() != 1) {
                    throw entry.error(
                            "a by: read applies to one stored table. Name one of " + Words.list(tables) + ".");
                }
                reads.put(
                        tables.get(0),
                        new ModelReads.By(
                                entry.allow(List.of("by")).get("by").text().toLowerCase(Locale.ROOT)));
                continue;
            }
            ModelReads.Back back = new ModelReads.Back(entry.as(
                    text -> text.equals("all") ? Optional.<TimeSpan>empty() : Optional.of(TimeSpan.parse(text))));
            if (sliced(tables).isEmpty()) {
                throw entry.error(entry.name() + " has no slices, so there is no window to read. Remove this entry.");
            }
            if (model.grain() == Grain.WHOLE && back.length().isPresent()) {
                throw entry.error(
                        "a window ends with the slice, and the kind %s has none. Read all, or use kind: snapshot."
                                .formatted(Words.of(model.kind())));
            }
            sliced(tables).forEach(table -> reads.put(table, back));
        }
        return reads;
    }

    private void checkParameters() {
        Set<String> sliceParameters = Set.of("slice", "start", "end");
        for (Model query :
                Stream.concat(Stream.of(model), views.values().stream()).toList()) {
            for (SqlText.Token parameter : query.query().sql().parameters()) {
                FileLine place = query.place().atLine(query.query().sql().line(parameter.start()));
                boolean ofSlice = sliceParameters.contains(parameter.name());
                if (!ofSlice && !parameter.name().equals("watermark")) {
                    throw place.error("unknown parameter " + parameter.text() + "."
                            + Words.suggestOrList(parameter.text(), List.of("$slice", "$start", "$end", "$watermark")));
                }
                if (!model.isView()
                        && (ofSlice
                                ? model.grain() == Grain.WHOLE
                                : model.options().watermark().isEmpty())) {
                    throw place.error("%s has no value in %s, which %s."
                            .formatted(
                                    parameter.text(),
                                    model.name(),
                                    ofSlice
                                            ? "has no slices. Use kind: snapshot or interval"
                                            : "has no watermark. Use kind: merge with watermark: {column: …}"));
                }
            }
        }
    }
}
