package dev.varve.pipeline.plan;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LostRowsTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String BOOKED = "select ts + interval 2 day as booked, v from bronze.t";
    private static final String SETTINGS = "kind: interval; time_column: booked";

    @BeforeEach
    void payments() {
        story.source("t", "delivery: events, event_time: ts")
                .deliver("t", D24, "ts,v", D23 + " 10:00,1", D24 + " 10:00,2");
    }

    @Test
    void aRowThatNoSliceWouldHoldFailsAndTheAdviceMendsIt() {
        assertThat(story.model("m", SETTINGS, BOOKED).failure()).contains("read: {bronze.t: {before: 2d}}");

        story.model("m", SETTINGS + "; read: {bronze.t: {before: 2d}}", BOOKED).run();
        assertThat(story.rows("select _slice, v from m order by 1")).containsExactly(D25 + " 1", D26 + " 2");
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aRowPastTheRunsDateWaitsForItsDay() {
        story.model("m", SETTINGS + "; read: {bronze.t: {before: 2d}}", BOOKED).runOn(D25);
        assertThat(story.count("m")).isEqualTo(1);

        story.runOn(D26);
        assertThat(story.count("m")).isEqualTo(2);
    }

    @Test
    void aRowBeforeTheStartIsLeftOutAndOneWithoutATimeFails() {
        story.model(
                        "m",
                        SETTINGS + "; start: " + D23,
                        "select if(v = 1, ts - interval 1 day, ts) as booked, v from bronze.t")
                .run();

        assertThat(story.rows("select v from m")).containsExactly("2");
        assertThat(story.model("m", SETTINGS, "select if(v = 1, null, ts) as booked from bronze.t")
                        .failure())
                .contains("booked is null");
    }

    @Test
    void aByReadTellsOnceOfRowsWithoutATime() {
        story.source("o", "delivery: delta, key: id")
                .model("m", "kind: interval; read: {bronze.o: {by: placed}}", "select count(*) as n from bronze.o");

        assertThat(story.deliver("o", D23, "id,placed", "1," + D23, "2,", "3,").warnings())
                .contains("2 rows", "placed");
        assertThat(story.deliver("o", D24, "id,placed", "4," + D24).warnings()).isEmpty();
    }
}
