package dev.varve.pipeline.quality;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many rows with a whole number for a key are checked in a bitmap, which must find what grouping finds. */
class LargeKeyTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @ValueSource(strings = {"7", "null", "-20000"})
    void aModelWithOneBadKeyFails(String extra) {
        String rows = "select i as id from range(-20000, 20000) t(i)";
        story.model("m", "kind: table; key: id", rows).run();
        assertThat(story.model("m", "kind: table; key: id", rows + " union all select " + extra)
                        .failure())
                .contains("key");
        assertThat(story.count("m")).isEqualTo(40_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 60})
    void repeatsInADeliveryAreRejectedAndTheRestKeepsItsOrder(int repeats) {
        Stream<String> rows = IntStream.concat(IntStream.range(0, 120_000), IntStream.range(0, repeats))
                .mapToObj(id -> id + ",v" + id);
        story.source("t", "key: id, on_bad_row: quarantine")
                .deliver("t", D23, Stream.concat(Stream.of("id,v"), rows).toArray(String[]::new))
                .model("m", "kind: snapshot", "from bronze.t")
                .run();
        assertThat(story.rows("select count(*), count(distinct id), max(_row - id), min(_file) from bronze.t"))
                .containsExactly("120000 120000 1 landing/t_2020-06-23.csv");
        assertThat(story.rows("select distinct s.source, s.slice from m, unnest(_sources) u(s)"))
                .containsExactly("bronze.t 2020-06-23");
        if (repeats > 0) {
            assertThat(story.count("bronze.t__rejects")).isEqualTo(repeats);
        }
    }
}
