package dev.varve.shared.sql;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextOrderTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String LOG = "delivery: delta, key: id, order_by: seq, files: 'landing/t_{date}.jsonl'";

    private void send(String day, String... seqs) {
        story.land(
                "t_" + day + ".jsonl",
                Stream.of(seqs).map("{\"id\": 1, \"seq\": \"%s\"}"::formatted).toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource({
        "9,10",
        "009,10",
        "9:05,10:15:00",
        "bin.999999,bin.1000000",
        "bin.000003:99,bin.000003:154",
        "0/FFFFF0,0/1000010",
        "01HQ10ZZ,01HQ9ZZZ",
        "v9,v10",
        "1.2.10,1.10.2",
        "00000027:00000758:000a,00000027:00000759:0001"
    })
    void textSortsAsItIsMeantInASourceAndInAMerge(String older, String newer) {
        story.source("t", LOG)
                .model("raw", "kind: append", "from bronze.t")
                .model("m", "kind: merge; key: id; order_by: seq", "from raw");
        send(D23, newer);
        story.run();
        send(D24, older);
        story.run();

        assertThat(story.latest("select t.seq, m.seq from bronze.t, m")).containsExactly(newer + " " + newer);
    }

    @ParameterizedTest
    @CsvSource({"28.02.2024,00.00.0000", "1.9,1.10", "open,shipped", "11:00 AM,1:00 PM"})
    void textWithoutAnOrderFailsUnlessItIsDeclared(String one, String other) {
        story.source("t", LOG);
        send(D23, one, other);
        assertThat(story.failure()).contains("order_by", "type");

        story.source("t", LOG + ", columns: {seq: string}")
                .model("raw", "kind: append", "from bronze.t")
                .model("m", "kind: merge; key: id; order_by: seq", "from raw");
        assertThat(story.failure()).startsWith("m").contains("order_by", "type");
        story.model("m", "kind: merge; key: id; order_by: seq; columns: {seq: string}", "from raw")
                .run();
        String last = Collections.max(List.of(one, other));
        assertThat(story.latest("select t.seq, m.seq from bronze.t, m")).containsExactly(last + " " + last);
    }

    @Test
    void aLaterMisfitIsABadRow() {
        story.source("t", LOG + ", on_bad_row: quarantine");
        send(D23, "9", "10");
        story.run();
        send(D24, "11", "pending");
        story.run();

        assertThat(story.latest("select seq from bronze.t")).containsExactly("11");
        assertThat(story.rows("select reason from bronze.t__rejects"))
                .singleElement()
                .asString()
                .contains("pending", "order_by");
    }

    @Test
    void partTenComesAfterPartNine() {
        story.source("t", "delivery: delta, key: id")
                .source("e", "delivery: events, event_time: ts, key: id")
                .model(
                        "m",
                        "kind: merge; key: id",
                        "select id, t.v, e.v as w from bronze.t join (select 1 as v) e on true");
        for (String source : List.of("t", "e")) {
            story.land(source + "_" + D23 + "_part9.csv", "id,ts,v", "1," + D23 + ",old")
                    .land(source + "_" + D23 + "_part10.csv", "id,ts,v", "1," + D23 + ",new");
        }
        story.run();

        assertThat(story.latest("select m.v, e.v from m, bronze.e")).containsExactly("new new");
    }
}
