package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
@ExtendWith(Spark.class)
class SparkReadsTest {
    @RegisterExtension
    final Story story = new Story();

    /** Spark skips files by our statistics, so a wrong bound loses rows here. */
    private void assertAgreement(String table, String columns, String... filters) {
        for (String filter : filters) {
            String query = "select " + columns + " from %s where " + filter.replace("%", "%%");
            assertThat(Spark.rows(query.formatted(Spark.name(story, table))))
                    .as(filter)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(story.rows(query.formatted(table)));
        }
    }

    @Test
    void sparkGetsTheSameRowsWithFiltersAndFromACheckpointAlone() throws IOException {
        String text = "ü".repeat(300);
        story.source("t", "columns: {amount: {type: 'decimal(20,2)'}}")
                .model(
                        "m",
                        "kind: snapshot",
                        "select *, {n: n} as s, case when n = 3 then 'nan'::double else n end as x from bronze.t");
        for (int n = 1; n <= 12; n++) {
            story.deliver(
                            "t",
                            "2020-06-%02d".formatted(n),
                            "n,amount,text,ts,flag" + (n > 5 ? ",late" : ""),
                            "%s,99999999999999.%02d,%s%d,2020-06-01T00:00:00.000%03dZ,%s%s"
                                    .formatted(
                                            n == 8 ? "8.5" : n, n, text, n, n, n % 2 == 0, n > 5 ? ",2020-01-01" : ""))
                    .run();
        }
        for (int version = 0; version < 10; version++) {
            Files.delete(story.root().resolve("lake/default/m/_delta_log/%020d.json".formatted(version)));
        }
        assertAgreement(
                "m",
                "_slice, n, amount, text, ts, flag, late, s.n, x",
                "true",
                "n = 8.5",
                "amount = 99999999999999.07",
                "text = '" + text + "9'",
                "text > '" + text + "'",
                "ts = timestamp '2020-06-01 00:00:00.000004'",
                "flag",
                "late is null",
                "s.n < 2",
                "x > 11",
                "_slice = date '2020-06-03'");
        assertAgreement("bronze.t", "_slice, n, _file, _row", "n < 3");
    }

    @Test
    void sparkReadsEveryKindOfPartition() {
        story.timezone("Europe/Berlin")
                .source("t", "delivery: events, event_time: ts")
                .deliver("t", D23, "id,ts,region", "1," + D23 + "T01:30:00Z,a/b c%=ü", "2," + D23 + "T02:30:00Z,");
        story.model("hourly", "kind: interval; grain: hour", "from bronze.t")
                .model("merged", "kind: merge; key: id; partition_by: [region, ts]", "from bronze.t")
                .model("history", "kind: scd2; key: id", "from bronze.t")
                .run();
        assertAgreement("hourly", "id, _slice", "true");
        assertAgreement("merged", "id, region, ts", "region is null", "region = 'a/b c%=ü'");
        assertAgreement("history", "id, _valid_from, _valid_to", "_valid_to is null");
    }

    @Test
    void theInstantsThatSparkWritesLandUnchangedInAnyZone() {
        String time = "timestamp '2020-06-23 10:00:00Z'";
        for (int rows : new int[] {1, 2_000}) {
            Spark.rows(
                    "insert overwrite directory '%s' using parquet select %s as ts, array(named_struct('at', %2$s)) as nested, timestamp_ntz '2020-06-23 12:00:00' as wall from range(0, %d, 1, 1)"
                            .formatted(story.root().resolve("landing/" + rows), time, rows));
        }
        story.timezone("Europe/Berlin")
                .source("t", "files: 'landing/*/*.parquet'")
                .run();
        assertThat(story.rows("select distinct ts, nested[1].at, wall from bronze.t"))
                .containsExactly("2020-06-23T10:00:00Z 2020-06-23T10:00:00Z 2020-06-23T10:00:00Z");
    }

    @Test
    void sparkReadsAStructThatGainedAField() {
        story.source("t", "")
                .land("t_" + D23 + ".json", "{\"who\": {\"name\": \"a\"}}")
                .run();
        story.land("t_" + D24 + ".json", "{\"who\": {\"age\": 3}}").run();
        assertAgreement("bronze.t", "who.name, who.age", "true", "who.age is null");
    }

    @Test
    void sparkReadsATimeWithoutAZoneAndAColumnThatCameBackInAnotherType() {
        String frozen = "kind: snapshot; freeze_after: 1d";
        story.timezone("Europe/Berlin")
                .source("t", "columns: {ts: timestamp_ntz}")
                .model("m", frozen, "select id, null::bigint as x from bronze.t");
        story.deliver("t", D23, "id,ts", "1,2024-03-31 02:30:00.0005")
                .deliver("t", D24, "id,ts", "2,2024-01-01 00:00:00")
                .run();
        story.model("m", frozen, "select id from bronze.t").run();
        story.model("m", frozen, "select id, 'text' as x from bronze.t").run();

        assertAgreement("bronze.t", "id, ts", "ts > '2024-03-31 02:30:00'", "ts <= '2024-01-01 00:00:00'");
        assertAgreement("m", "id, x", "true");
    }

    @Test
    void aSparkModelKeepsARemovedArrayOrMapThatFrozenSlicesHaveAndReadsTimesWithoutAZone() {
        String frozen = "kind: snapshot; freeze_after: 1d; engine: spark";
        Spark.session();
        story.source("t", "columns: {ts: timestamp_ntz}")
                .model("m", frozen, "select hour(ts) as h, array(id) as a, map('k', id) as m from bronze.t");
        story.timezone("Europe/Berlin")
                .deliver("t", D23, "id,ts", "1,2024-03-31 02:30:00")
                .deliver("t", D24, "id,ts", "2,2024-01-01 00:00:00")
                .run();

        story.model("m", frozen, "select hour(ts) as h from bronze.t").run();

        assertThat(story.rows("select h, a, m from m order by _slice")).containsExactly("2 [1] {k=1}", "0 null null");
    }
}
