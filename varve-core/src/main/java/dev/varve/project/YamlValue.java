package dev.varve.project;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** A value in a YAML text, or its absence, with the line to name in an error. A scalar is text until a caller converts it. */
final class YamlValue {
    private static final int MOST_ALIASES = 10_000;

    private final String name;
    private final FileLine place;
    private final @Nullable Node node;
    private final UnaryOperator<String> expand;

    private YamlValue(String name, FileLine place, @Nullable Node node, UnaryOperator<String> expand) {
        this.name = name;
        this.place = place;
        this.node = node instanceof ScalarNode scalar
                        && scalar.isPlain()
                        && scalar.getValue().isEmpty()
                ? null
                : node;
        this.expand = expand;
    }

    /** @param expand is applied to each scalar after parsing, so that what it puts in stays text */
    static YamlValue parse(String file, String yaml, UnaryOperator<String> expand) {
        FileLine top = new FileLine(file, 1);
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new FailsafeSchema())
                .setMaxAliasesForCollections(MOST_ALIASES)
                .build();
        try {
            return new YamlValue(
                    "the file", top, new Compose(settings).composeString(yaml).orElse(null), expand);
        } catch (MarkedYamlEngineException e) {
            throw top.atLine(lineOf(e.getProblemMark()))
                    .error(
                            "this is not valid YAML: " + e.getProblem()
                                    + ". Check the indentation, and put quotes around a value that holds { } [ ] : , or begins with *.");
        } catch (YamlEngineException e) {
            throw top.error("this is not valid YAML: " + e.getMessage());
        }
    }

    private static int lineOf(Optional<Mark> mark) {
        return mark.map(found -> found.getLine() + 1).orElse(1);
    }

    String name() {
        return name;
    }

    FileLine place() {
        return place;
    }

    boolean isGiven() {
        return node != null;
    }

    boolean isMapping() {
        return node instanceof MappingNode;
    }

    boolean isList() {
        return node instanceof SequenceNode;
    }

    /** Returns whether it is a single value without quotes, which may therefore mean something other than text. */
    boolean isPlain() {
        return node instanceof ScalarNode scalar && scalar.isPlain();
    }

    /** Returns the text that it was parsed from, with spaces in the place of this value. */
    String blankIn(String yaml) {
        if (node == null) {
            return yaml;
        }
        int start = node.getStartMark().orElseThrow().getIndex();
        int end = node.getEndMark().orElseThrow().getIndex();
        return yaml.substring(0, yaml.offsetByCodePoints(0, start))
                + " ".repeat(end - start)
                + yaml.substring(yaml.offsetByCodePoints(0, end));
    }

    /** The same value with YAML's types. Digits that begin with a zero stay text, as they do in a file. */
    JsonNode toJson() {
        if (node != null && node.isRecursive()) {
            throw error(name + " holds itself. Remove the alias.");
        }
        if (isMapping()) {
            ObjectNode fields = Json.object();
            entries().forEach(entry -> fields.set(entry.name, entry.toJson()));
            return fields;
        }
        if (isList()) {
            return Json.array().addAll(items().stream().map(YamlValue::toJson).toList());
        }
        if (node == null || (isPlain() && text().matches("(?i)null|~"))) {
            return Json.object().nullNode();
        }
        if (isPlain() && text().matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d{1,3})?")) {
            return new DecimalNode(new BigDecimal(text()));
        }
        return isPlain() && text().matches("(?i)true|false")
                ? Json.object().booleanNode(Boolean.parseBoolean(text()))
                : Json.object().textNode(text());
    }

    /** Returns the value as one line of YAML that means the same anywhere, with aliases and the environment filled in. */
    String toFlow() {
        if (isMapping()) {
            return entries().stream()
                    .map(entry -> Json.quote(entry.name) + ": " + entry.toFlow())
                    .collect(joining(", ", "{", "}"));
        }
        if (isList()) {
            return items().stream().map(YamlValue::toFlow).collect(joining(", ", "[", "]"));
        }
        if (node == null) {
            return "";
        }
        // A value that itself spells a variable must not be filled in again.
        return isPlain() && text().matches("~|[+-]?\\w[\\w.+-]*")
                ? text()
                : Json.quote(text().replace("${", "${VARVE_DOLLAR:-$}{"));
    }

    /** Returns whether the value, or an item of it, comes from the environment. */
    boolean readsEnvironment() {
        return node instanceof ScalarNode scalar
                ? scalar.getValue().contains("${")
                : isList() && items().stream().anyMatch(YamlValue::readsEnvironment);
    }

    UserError error(String problem) {
        return place.error(problem);
    }

    /** The entries of a mapping, with those that {@code <<} merges in. */
    List<YamlValue> entries() {
        if (node == null) {
            return List.of();
        }
        if (isList()) {
            throw error(name + " must hold settings, each as name: value, and not a list.");
        }
        if (!(node instanceof MappingNode mapping) || mapping.isRecursive()) {
            throw error(name + " must hold settings, each as name: value, with a space after the colon.");
        }
        Map<String, YamlValue> own = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            FileLine at = place.atLine(lineOf(tuple.getKeyNode().getStartMark()));
            String key = new YamlValue("A name", at, tuple.getKeyNode(), UnaryOperator.identity()).text();
            if (own.put(key, new YamlValue(key, at, tuple.getValueNode(), expand)) != null) {
                throw at.error(key + " is given twice. Remove one.");
            }
        }
        YamlValue merged = own.remove("<<");
        if (merged != null) {
            merged.items().forEach(other -> other.entries().forEach(entry -> own.putIfAbsent(entry.name, entry)));
        }
        return List.copyOf(own.values());
    }

    YamlValue get(String key) {
        return entries().stream()
                .filter(entry -> entry.name.equals(key))
                .findFirst()
                .orElseGet(() -> new YamlValue(key, place, null, expand));
    }

    /** Refuses any other key. */
    YamlValue allow(Collection<String> keys) {
        for (YamlValue entry : entries()) {
            if (!keys.contains(entry.name)) {
                throw entry.error(
                        "unknown setting " + Words.quote(entry.name) + "." + Words.suggestOrList(entry.name, keys)
                                + (entry.isGiven() ? "" : " If it is part of a value, put quotes around that value."));
            }
        }
        return this;
    }

    /** The items of a list; a single value is a list of one. */
    List<YamlValue> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new YamlValue(name, place.atLine(lineOf(item.getStartMark())), item, expand))
                    .toList();
        }
        return node == null ? List.of() : List.of(this);
    }

    String text() {
        return as(text -> text);
    }

    List<String> texts() {
        return items().stream().map(YamlValue::text).toList();
    }

    /** Converts a value that must be given. An error that {@code read} throws gets this value's file and line. */
    <T> T as(Function<String, T> read) {
        if (!(node instanceof ScalarNode scalar)) {
            throw error(
                    node == null
                            ? name + " needs a value."
                            : name + " must be a single value. Put quotes around one that begins with { or [.");
        }
        try {
            return read.apply(expand.apply(scalar.getValue()));
        } catch (UserError e) {
            throw error(name + ": " + e.getMessage());
        }
    }

    <T> Optional<T> optional(Function<String, T> read) {
        return isGiven() ? Optional.of(as(read)) : Optional.empty();
    }

    Optional<String> optional() {
        return optional(text -> text);
    }

    Optional<Boolean> flag() {
        return oneOf(List.of(true, false), String::valueOf);
    }

    <E extends Enum<E>> E choice(E fallback) {
        return choice(fallback.getDeclaringClass()).orElse(fallback);
    }

    <E extends Enum<E>> Optional<E> choice(Class<E> type) {
        return oneOf(List.of(type.getEnumConstants()), Words::of);
    }

    <T> Optional<T> oneOf(List<T> values, Function<T, String> spelling) {
        List<String> spellings = values.stream().map(spelling).toList();
        return optional(text -> values.stream()
                .filter(value -> spelling.apply(value).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new UserError(Words.quote(text) + " is not one of " + String.join(", ", spellings)
                        + "." + Words.suggest(text, spellings))));
    }

    /** Refuses this setting, if it is given. */
    void refuse(String reason) {
        if (isGiven()) {
            throw error(name + " " + reason);
        }
    }
}
