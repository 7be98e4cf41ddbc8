package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The user's language changes neither the digits nor the letters of what Varve writes. */
@Isolated
class LocaleTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @ValueSource(strings = {"ar-EG", "tr-TR", "th-TH-u-nu-thai"})
    void aProjectRunsInAnyLocale(String language) {
        Locale usual = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag(language));
        try {
            story.hr()
                    .source("clicks", "delivery: events, event_time: ts")
                    .model("daily", "kind: interval", "select count(*) as n from bronze.clicks");
            story.deliver(
                            "clicks",
                            D23,
                            Stream.concat(
                                            Stream.of("ts,ID,price"),
                                            Stream.generate(() -> D23 + ",1,1.50")
                                                    .limit(1100))
                                    .toArray(String[]::new))
                    .run();
            story.rows("create table t as select 1 as id");
            story.rows("update t set id = 2");
            story.varve().upkeep().optimize("silver.staff", List.of("id", "name"), Upkeep.TARGET_SIZE);
            story.varve().upkeep().erase("bronze.employees", "id", "2", Upkeep.Mode.CARRY_OUT);

            assertThat(story.staff(D25)).containsExactly("1 Computing", "3 People");
            assertThat(story.rows("from daily, t select n, id")).containsExactly("1100 2");
            assertThat(story.varve().verify(List.of()).differences()).isEmpty();
        } finally {
            Locale.setDefault(usual);
        }
    }

    @Test
    void theMachinesZoneShiftsNoTimeAroundAChangeOfItsClocks() {
        TimeZone usual = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
        try {
            for (String time : List.of(
                    "2020-10-24T23:30:00Z", "2020-10-25T00:30:00Z", "2020-10-25T01:30:00Z", "2020-03-29T00:30:00Z")) {
                assertThat(story.rows("select t, [t, null], {a: [t], b: 1}, map {t: t} from (select timestamptz '"
                                + time + "' as t)"))
                        .containsExactly("T [T, null] {a=[T], b=1} {T=T}".replace("T", time));
            }
            story.rows("create table wall (t timestamp_ntz)");
            story.rows("insert into wall values ('2020-03-29 02:30:00')");
            assertThat(story.rows("select t, [t] from wall")).containsExactly("2020-03-29T02:30 [2020-03-29T02:30]");
        } finally {
            TimeZone.setDefault(usual);
        }
    }
}
