package dev.varve.pipeline.bind;

import static dev.varve.Story.D23;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeliveredOrderTest {
    @RegisterExtension
    final Story story = new Story()
            .source("t", "pick: all")
            .model("ends", "kind: snapshot", "select first(v) as a, last(v) as z, list(v)[6001] as m from bronze.t");

    private void land(String name, int first) {
        story.land(
                "t_" + D23 + name + ".csv",
                "v",
                IntStream.range(first, first + 6000)
                        .mapToObj(v -> String.valueOf(v * 7919 % 100_003))
                        .collect(joining("\n")));
    }

    @Test
    void manyRowsComeInTheOrderOfTheirFilesHoweverTheyAreStored() {
        land("_10", 6001);
        story.run();
        land("_9", 1);
        String expected = "%s %s %s".formatted(7919, 12_000 * 7919 % 100_003, 6001 * 7919 % 100_003);
        story.run();
        assertThat(story.rows("select a, z, m from ends")).containsExactly(expected);

        story.varve().upkeep().optimize("bronze.t", List.of("v"), Upkeep.TARGET_SIZE);
        story.run(RunRequest.select("ends").force());
        assertThat(story.rows("select a, z, m from ends")).containsExactly(expected);
    }
}
