package dev.varve.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import java.util.List;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Writes settings as a person would: short lists in one line, queries as blocks, and quotes only where they are needed. */
final class Yaml {
    private static final int LONGEST_LINE = 110;
    private static final Pattern OF_ANOTHER_TYPE = Pattern.compile("(?i)|null|~|true|false");

    private Yaml() {}

    static JsonNode oneOrMany(List<String> texts) {
        ArrayNode all = Json.array();
        texts.forEach(all::add);
        return texts.size() == 1 ? all.get(0) : all;
    }

    /** The result has nothing that would end a comment of SQL. */
    static String write(ObjectNode settings) {
        DumpSettings options = DumpSettings.builder()
                .setSchema(new FailsafeSchema())
                .setSplitLines(false)
                .setIndicatorIndent(2)
                .setIndentWithIndicator(true)
                .build();
        return new Present(options)
                .emitToString(new Serialize(options)
                        .serializeOne(node(settings, 0, false))
                        .iterator())
                .replace("*/", "*\\/");
    }

    private static org.snakeyaml.engine.v2.nodes.Node node(JsonNode value, int depth, boolean mayBeInLine) {
        String flat = value.toString();
        FlowStyle style = (mayBeInLine || value.isArray() || value.isEmpty())
                        && flat.length() + 2 * depth < LONGEST_LINE
                        && !flat.contains("\\n")
                        && !(value.isArray() && value.path(0).isObject())
                ? FlowStyle.FLOW
                : FlowStyle.BLOCK;
        if (value.isArray()) {
            return new SequenceNode(Tag.SEQ, Json.list(value, item -> node(item, depth + 1, true)), style);
        }
        if (!value.isObject()) {
            return scalar(value.asText(), value.isTextual());
        }
        return new MappingNode(
                Tag.MAP,
                value.propertyStream()
                        .map(entry -> new NodeTuple(
                                scalar(entry.getKey(), true), node(entry.getValue(), depth + 1, depth > 0)))
                        .toList(),
                style);
    }

    private static ScalarNode scalar(String text, boolean isText) {
        if (text.contains("*/") || (isText && OF_ANOTHER_TYPE.matcher(text).matches())) {
            return new ScalarNode(Tag.STR, text, ScalarStyle.DOUBLE_QUOTED);
        }
        return new ScalarNode(Tag.STR, text, text.contains("\n") ? ScalarStyle.LITERAL : ScalarStyle.PLAIN);
    }
}
