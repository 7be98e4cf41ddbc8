package dev.varve.pipeline.run;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import dev.varve.Varve;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The guards of the only copy must not stop an ordinary night. */
class OrdinaryYearTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aProjectThatClearsItsFilesAwayIsNeverRefused() {
        story.source("stock", "files: landing/stock.csv, key: item, keep: {all: 7d, month_ends: 10y}")
                .source("sales", "files: landing/sales.csv, delivery: events, event_time: ts, key: id")
                .source("prices", "files: landing/prices.csv, delivery: delta, key: item")
                .model(
                        "worth",
                        "kind: snapshot; freeze_after: 3d; keep: {all: 30d, month_ends: 10y}",
                        "select sum(units * price) as worth from bronze.stock join bronze.prices using (item)")
                .model("takings", "kind: interval; time_column: ts", "select ts, amount from bronze.sales")
                .model("total", "", "select sum(amount) as amount from takings");
        long nights = Seeds.count(10, 366);
        AtomicReference<Instant> now = new AtomicReference<>();
        try (Varve varve = Varve.open(story.root(), Map.of(), ((InstantSource) now::get).withZone(ZoneOffset.UTC))) {
            for (int night = 0; night < nights; night++) {
                now.set(Instant.parse(day(night) + "T22:00:00Z"));
                story.land("stock.csv", "item,units", "kettle," + night / 2)
                        .land("sales.csv", "id,ts,amount", night + "," + day(night) + " 09:00,1")
                        .land("prices.csv", "item,price", "kettle," + (10 + night));
                assertThat(varve.run(RunRequest.all()).failed()).as(day(night)).isEmpty();
                Stream.of("stock", "sales", "prices").forEach(name -> story.delete("landing/" + name + ".csv"));
                assertThat(varve.run(RunRequest.all()).failed())
                        .as("later on %s", day(night))
                        .isEmpty();
            }
            assertThat(varve.verify(List.of()).differences()).isEmpty();
        }
        assertThat(story.rows("select amount from total")).containsExactly(String.valueOf(nights));
        assertThat(story.latest("select worth from worth"))
                .containsExactly(String.valueOf((nights - 1) / 2 * (9 + nights)));
    }
}
