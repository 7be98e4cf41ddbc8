package dev.varve.python;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PythonManualTest {
    @Test
    void eachModelOfTheManualRuns() throws IOException {
        List<String> models = Pattern.compile("(?s)```python\n(# ---.*?)```")
                .matcher(Files.readString(Path.of("../docs/python.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        try (Story story = new Story()
                .withPython()
                .source("t", "")
                .deliver("t", D23, "shop,amount", "a,9007199254740995", "a,", "b,1", "b,2")
                .model("silver.sales", "kind: view", "from bronze.t")) {
            IntStream.range(0, models.size()).forEach(i -> story.write("models/m" + i + ".py", models.get(i)));
            story.run();
            for (String table : List.of("m0", "m1", "m2")) {
                assertThat(story.rows("select shop, amount_sum from " + table + " order by 1"))
                        .containsExactly("a 9007199254740995", "b 3");
            }
            assertThat(story.count("m3")).isEqualTo(3);
        }
    }

    @Test
    void theExampleForecastsFromItsApi() throws IOException {
        String python = Servers.program("python-with-arrow").toString();
        int port = Servers.freePort();
        Process api = Servers.start(
                "sales-api", Map.of(), List.of(python, "../examples/forecast/api.py", String.valueOf(port)));
        try (Story story = new Story(Map.of("SALES_API", "http://127.0.0.1:" + port, "no_proxy", "*"))) {
            Servers.awaitPort(port);
            FileUtils.copyDirectory(
                    Path.of("../examples/forecast").toFile(),
                    story.root().toFile(),
                    file -> !file.getName().equals("lake"));
            story.write(
                    "varve.yaml",
                    Files.readString(story.root().resolve("varve.yaml")) + "python: {command: '" + python + "'}\n");
            assertThat(story.runOn("2024-03-14").warnings()).isEmpty();
            assertThat(story.rows("select expected from gold.forecast where _slice = '2024-03-14' order by shop, day"))
                    .containsExactly("170.0", "175.0", "180.0", "172.0", "170.0", "168.0");
            assertThat(story.runOn("2024-03-14").isIdle()).isTrue();
        } finally {
            Servers.kill(api.toHandle());
        }
    }
}
