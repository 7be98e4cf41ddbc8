package dev.varve.pipeline.bind;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seeds;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.project.changelog.DebeziumPlaceholders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A snapshot that is built from a carried state holds what {@code verify} finds in the whole log. */
class CarriedLogTest {
    private static final int DAYS = 36;

    @RegisterExtension
    final Story story = new Story().model("m", "kind: snapshot", "select id, v from bronze.t");

    static LongStream seeds() {
        return Seeds.of(2, 12);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyLogGivesTheSameState(long seed) {
        Random random = new Random(seed * 7_919);
        boolean dms = seed % 2 == 1;
        String order = List.of(", order_by: [a, b]", ", order_by: a", "").get((int) (seed / 2 % 3));
        story.source(
                "t",
                (dms ? "files: 'landing/*', format: dms, layouts: [{columns: [id, a, b, v]}]" : "format: debezium")
                        + ", key: id, columns: {a: long, b: long}" + order);
        if (dms) {
            story.land("LOAD00000001.csv", "2,99,1,loaded", "1,1,1,loaded");
        }
        for (int day = 0; day < DAYS; day++) {
            int number = day;
            String[] lines = IntStream.range(0, 4)
                    .mapToObj(row -> change(random, dms, number, row))
                    .toArray(String[]::new);
            story.land(dms ? day(day).replace("-", "") + "-1.csv" : "t_" + day(day) + ".json", lines);
            if (day == 17 || day == 20 || day == DAYS - 1) {
                story.run();
            }
        }

        assertThat(states()).hasSize(1);
        assertThat(story.varve().verify(List.of("m")).differences()).isEmpty();
    }

    private static String change(Random random, boolean dms, int day, int row) {
        int id = 1 + random.nextInt(6);
        boolean deletes = random.nextInt(4) == 0;
        String a = deletes && random.nextBoolean() ? "null" : "" + (day / 4 - random.nextInt(3));
        String b = random.nextInt(3) == 0 ? "null" : "" + random.nextInt(3);
        if (dms) {
            return String.join(",", deletes ? "D" : "U", "" + id, a, b, "v" + day + row)
                    .replace("null", "");
        }
        String image = "{`id`: %d, `a`: %s, `b`: %s, `v`: `%s`}"
                .formatted(id, a, b, random.nextBoolean() ? DebeziumPlaceholders.TEXT : "v" + day + row);
        return (random.nextInt(70) == 0
                        ? "{`op`: `t`, `source`: {}}"
                        : deletes ? "{`op`: `d`, `before`: " + image + "}" : "{`op`: `u`, `after`: " + image + "}")
                .replace('`', '"');
    }

    private List<Path> states() {
        return story.files("lake/_varve/cache", "parquet");
    }

    @Test
    void aNightStartsFromTheCacheUnlessThatIsStaleDamagedOrErased() throws IOException {
        story.source("t", "delivery: delta, key: id")
                .deliverDays("t", 1, 17)
                .deliver("t", day(0), "id,v", "7,7")
                .run();
        Path first = story.files("lake/bronze/t/_slice=" + day(0), "parquet").get(0);
        Path aside = Files.move(first, story.root().resolve("aside"));
        story.deliverDays("t", 17, 18).run();
        Files.move(aside, first);
        assertThat(story.latest("from m order by id")).containsExactly("1 17", "7 7");

        Files.copy(first, states().get(0), StandardCopyOption.REPLACE_EXISTING);
        story.deliver("t", day(18), "id,v", "8,8").run();
        assertThat(story.latest("from m order by id")).containsExactly("1 17", "7 7", "8 8");

        story.deliver("t", day(0), "id,v", "7,70").run();
        assertThat(story.latest("from m order by id")).containsExactly("1 17", "7 70", "8 8");

        story.varve().upkeep().erase("bronze.t", "id", "7", Upkeep.Mode.CARRY_OUT);
        assertThat(states()).isEmpty();
    }
}
