package dev.varve.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the manual's list of settings to the JSON Schema, and to the settings that each kind takes. */
class SettingsPageTest {
    private final JsonNode schema =
            Json.parse(Files.readString(Path.of("src/main/resources/dev/varve/command/scaffold/varve.schema.json")));
    private final String page = Files.readString(Path.of("../docs/settings.md"));

    SettingsPageTest() throws IOException {}

    /** Returns the cells of each setting's row in the table under a heading. */
    private Map<String, List<String>> listed(String heading) {
        Map<String, List<String>> rows = new TreeMap<>();
        page.lines()
                .dropWhile(line -> !line.equals("## " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .filter(line -> line.startsWith("| `"))
                .map(line -> List.of(line.split("\\|", -1)))
                .forEach(cells -> inCode(cells.get(1)).forEach(name -> rows.put(name, cells)));
        return rows;
    }

    private static List<String> inCode(String text) {
        return Pattern.compile("`([^`]+)`")
                .matcher(text)
                .results()
                .map(code -> code.group(1))
                .toList();
    }

    /** Returns the path of each setting below a part of the schema that holds no further settings, with its choices. */
    private Map<String, List<String>> settings(String prefix, JsonNode part) {
        Map<String, List<String>> found = new TreeMap<>();
        if (part.has("$ref")) {
            return settings(prefix, schema.at(part.get("$ref").asText().substring(1)));
        }
        part.path("anyOf").forEach(option -> found.putAll(settings(prefix, option)));
        if (part.path("additionalProperties").isObject() && !prefix.equals("sources.")) {
            found.putAll(settings(prefix + "*.", part.get("additionalProperties")));
        }
        for (Map.Entry<String, JsonNode> setting : part.path("properties").properties()) {
            Map<String, List<String>> inner = settings(prefix + setting.getKey() + ".", setting.getValue());
            found.putAll(inner);
            if (inner.isEmpty()) {
                found.put(
                        prefix + setting.getKey(), Json.list(setting.getValue().at("/anyOf/0/enum"), JsonNode::asText));
            }
        }
        return found;
    }

    private void assertListed(String heading, JsonNode part) {
        Map<String, List<String>> rows = listed(heading);
        Map<String, List<String>> settings = settings("", part);

        assertThat(rows.keySet()).containsExactlyElementsOf(settings.keySet());
        settings.forEach((name, choices) -> assertThat(choices)
                .as("the choices of " + name)
                .filteredOn(choice -> !choice.matches("true|false"))
                .isSubsetOf(inCode(String.join("|", rows.get(name)))));
    }

    @Test
    void itListsEverySettingOfAProjectWithItsChoices() {
        assertListed("The project", schema);
    }

    @Test
    void itListsEverySettingOfASourceWithItsChoices() {
        assertListed("A source", schema.at("/definitions/source"));
    }

    @Test
    void itListsEverySettingOfAModelWithTheKindsThatTakeIt() {
        Map<String, List<String>> rows = listed("A model");

        assertThat(rows.keySet()).isEqualTo(DeclaredKind.settings());
        rows.forEach((name, cells) -> {
            String kinds = cells.get(2).strip();
            List<DeclaredKind> stated = new ArrayList<>(List.of(DeclaredKind.values()));
            stated.removeIf(kind -> switch (kinds) {
                case "all" -> false;
                case "stored" -> kind == DeclaredKind.VIEW;
                default -> !inCode(kinds).contains(Words.of(kind));
            });
            assertThat(DeclaredKind.values())
                    .as(name)
                    .filteredOn(kind -> kind.takes(name))
                    .containsExactlyElementsOf(stated);
        });
    }
}
