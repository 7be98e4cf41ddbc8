package dev.varve.dbt;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.error.UserError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** The text of {@code varve.yaml}, in which single sources are replaced, and all else stays as it is. */
final class SettingsFile {
    /** A source's lines, less the comments and the empty lines after it. */
    private record Span(int from, int to) {}

    private final List<String> lines;
    private final Map<String, Span> sources = new LinkedHashMap<>();
    private final Map<String, String> edits = new LinkedHashMap<>();
    private int indent = 2;
    private int end;

    SettingsFile(String text) {
        this.lines = new ArrayList<>(text.lines().toList());
        Optional<NodeTuple> section = entries(compose(text)).stream()
                .filter(entry -> keyOf(entry).equals("sources"))
                .findFirst();
        if (section.isEmpty()) {
            lines.add("sources:");
        }
        this.end = section.map(entry -> lineOf(entry) + 1).orElse(lines.size());
        if (!lines.get(end - 1).matches("sources *: *(\\{ *})? *(#.*)?")
                || text.stripLeading().startsWith("{")) {
            throw new UserError(
                    "To add sources to varve.yaml, its sources: must stand on a line of its own, with each source below it.");
        }
        lines.set(end - 1, lines.get(end - 1).replaceFirst(" *\\{ *}", ""));
        for (NodeTuple source : entries(section.map(NodeTuple::getValueNode))) {
            indent = source.getKeyNode().getStartMark().orElseThrow().getColumn();
            end = lineOf(source) + 1;
            for (int line = end; line < lines.size() && (isEmpty(line) || isWithin(line)); line++) {
                end = isWithin(line) ? line + 1 : end;
            }
            sources.put(keyOf(source).toLowerCase(Locale.ROOT), new Span(lineOf(source), end));
        }
    }

    private boolean isEmpty(int line) {
        return lines.get(line).matches("\\s*(#.*)?");
    }

    private boolean isWithin(int line) {
        return !lines.get(line).isBlank()
                && (lines.get(line).startsWith(" ".repeat(indent + 1))
                        || lines.get(line).strip().startsWith("}"));
    }

    private static Optional<org.snakeyaml.engine.v2.nodes.Node> compose(String text) {
        try {
            return new Compose(LoadSettings.builder()
                            .setSchema(new FailsafeSchema())
                            .setCodePointLimit(Integer.MAX_VALUE)
                            .build())
                    .composeString(text);
        } catch (YamlEngineException e) {
            throw new UserError(
                    "varve.yaml is not valid YAML. Correct it, with the help of varve check, and import again.", e);
        }
    }

    private static List<NodeTuple> entries(Optional<org.snakeyaml.engine.v2.nodes.Node> node) {
        return node.orElse(null) instanceof MappingNode mapping ? mapping.getValue() : List.of();
    }

    private static String keyOf(NodeTuple entry) {
        return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
    }

    private static int lineOf(NodeTuple entry) {
        return entry.getKeyNode().getStartMark().orElseThrow().getLine();
    }

    /** Returns a source's entry, without its indentation. */
    Optional<String> source(String name) {
        return Optional.ofNullable(sources.get(name))
                .map(span ->
                        String.join("\n", lines.subList(span.from, span.to)).indent(-indent));
    }

    /** @param entry empty to remove the source */
    void put(String name, String entry) {
        edits.put(name, entry);
    }

    boolean isEdited() {
        return !edits.isEmpty();
    }

    String text() {
        List<String> result = new ArrayList<>(lines);
        result.addAll(
                end,
                edits.entrySet().stream()
                        .filter(edit -> !sources.containsKey(edit.getKey()))
                        .flatMap(edit -> indented(edit.getValue()))
                        .toList());
        List<String> lastFirst = new ArrayList<>(sources.keySet());
        Collections.reverse(lastFirst);
        for (String name : lastFirst) {
            Span span = requireNonNull(sources.get(name));
            if (edits.containsKey(name)) {
                result.subList(span.from, span.to).clear();
                result.addAll(span.from, indented(edits.get(name)).toList());
            }
        }
        return String.join("\n", result) + "\n";
    }

    private Stream<String> indented(String entry) {
        return entry.lines().map(line -> line.isEmpty() ? "" : " ".repeat(indent) + line);
    }
}
