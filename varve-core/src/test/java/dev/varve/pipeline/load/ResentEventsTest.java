package dev.varve.pipeline.load;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ResentEventsTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aLaterFileReplacesTheEventsOfTheSameKeyAndTime() {
        story.source("t", "delivery: events, event_time: ts, key: id")
                .model("daily", "kind: interval", "select sum(v) as v from bronze.t")
                .model("total", "", "select sum(v) as v from bronze.t")
                .model("log", "kind: append", "from bronze.t");
        story.deliver("t", D23, "id,ts,v", "1," + D23 + " 10:00,100", "2," + D23 + " 10:00,1")
                .run();

        assertThat(story.deliver("t", D24, "id,ts,v", "1," + D23 + " 10:00,70", "2," + D23 + " 11:00,2")
                        .warnings())
                .contains("1 event");
        assertThat(story.rows("select daily.v, total.v from daily, total")).containsExactly("73 73");
        assertThat(List.of(story.count("bronze.t"), story.count("log"))).containsOnly(4L);
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }
}
