package dev.varve.pipeline.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Status;
import dev.varve.Story;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Deliveries that are loaded together give what they give one by one. */
class LoadBatchTest {
    private static final int DAYS = 14;
    private static final List<String> SETTINGS = List.of(
            "key: id, on_bad_row: quarantine",
            "key: id, expect: [{check: 'id < 9', else: drop}, {check: 'count(*) > 1', else: warn}]",
            "delivery: events, event_time: ts, on_bad_row: quarantine, expect: [{check: id <> 3, else: quarantine}]",
            "delivery: delta, key: id, order_by: ts");

    @RegisterExtension
    final Story together = new Story().timezone("Europe/Berlin");

    @RegisterExtension
    final Story alone = new Story().timezone("Europe/Berlin");

    static LongStream seeds() {
        return Seeds.of(4, 40);
    }

    /** Now and then a file has a bad row, a repeated key, a wider value, another column or no row. */
    private static String[] lines(Random random, int day) {
        boolean hasMore = random.nextInt(8) == 0;
        Stream<String> rows = IntStream.range(0, random.nextInt(4))
                .mapToObj(i -> "%s,%s,%s 2%s:30:00%s"
                        .formatted(
                                random.nextInt(12) == 0 ? random.nextInt(12) : i,
                                random.nextInt(15) > 0
                                        ? String.valueOf(day)
                                        : List.of("", "1.5", "oops", "1,2").get(random.nextInt(4)),
                                Story.day(Math.max(0, day - random.nextInt(2))),
                                random.nextInt(4),
                                hasMore ? ",x" : ""));
        return Stream.concat(Stream.of("id,v,ts" + (hasMore ? ",more" : "")), rows)
                .toArray(String[]::new);
    }

    private static List<Object> state(Story story) {
        Status status = story.varve().status();
        return List.of(
                status.tables().stream()
                        .map(table -> List.of(table.table(), table.slices(), table.failed(), table.rejected()))
                        .toList(),
                status.tables().stream()
                        .filter(table -> table.rows() > 0)
                        .map(table -> story.rows("select columns(lambda c: c not in ('_inserted_at', '_sources')) from "
                                + table.table() + " order by all"))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void randomDeliveries(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        List<Story> both = List.of(together, alone);
        both.forEach(story -> story.source("t", SETTINGS.get((int) (seed % SETTINGS.size())))
                .deliver("t", Story.day(0), "id,v,ts", "0,0," + Story.day(0) + " 10:00:00"));
        for (int day = 1; day < DAYS; day++) {
            String[] lines = lines(random, day);
            for (Story story : both) {
                story.deliver("t", Story.day(day), lines);
            }
            alone.varve().run(RunRequest.all());
        }
        for (Story story : both) {
            story.model("counts", "kind: interval", "select count(*) as n from bronze.t")
                    .varve()
                    .run(RunRequest.all());
            // A delivery that has failed is tried again under the columns that later ones have settled.
            story.varve().run(RunRequest.all());
        }

        assertThat(state(together)).isEqualTo(state(alone));
    }

    @Test
    void smallDeliveriesAreTakenInTogetherAndKeepTheirOrder() {
        String[] lines = Stream.concat(Stream.of("v"), IntStream.range(0, 300).mapToObj(String::valueOf))
                .toArray(String[]::new);
        IntStream.range(0, 40).forEach(day -> together.deliver("t", Story.day(day), lines));
        together.source("t", "").run();

        assertThat(together.rows("select v from bronze.t where _slice = '" + Story.day(30) + "'"))
                .isEqualTo(List.of(lines).subList(1, lines.length));

        assertThat(together.rows("select count(distinct _slice) > 3 * count(distinct _inserted_at) from bronze.t"))
                .containsExactly("true");
    }
}
