package dev.varve.jdbc;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.built;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Postgres;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class JdbcTest {
    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    private void source(String columns, String settings) {
        Postgres.execute("drop table if exists orders; create table orders (" + columns + ")");
        story.source("t", "jdbc: {url: '" + Postgres.url() + "', table: public.orders}, " + settings);
    }

    private RunReport after(String sql, String day) {
        Postgres.execute(sql);
        return story.run(RunRequest.all().date(LocalDate.parse(day)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1_500})
    void typesStayExactOnBothWaysIn(int rows) {
        source(
                "a bigint, b numeric(20,4), c numeric, d float4, e text, f varchar(5), g bool, h date, i timestamp, j timestamptz, k bytea, l uuid, m jsonb, n int[], o time, p float8",
                "");
        after(
                "insert into orders select 9007199254740993, 1234567890123456.7891, 0.000000000001, 1.1, '007', '', true, '1500-01-01', '2020-06-25 12:00:00.123456', '2020-06-25 12:00+09', '\\x00ff5c', "
                        + "'00000000-0000-0000-0000-000000000001', '{\"a\": 1}', '{1,null}', '10:00', 'NaN' from generate_series(1, "
                        + rows + "); insert into orders default values",
                D23);
        assertThat(String.join(", ", story.columns("bronze.t")))
                .isEqualTo(
                        "a long, b decimal(20,4), c decimal(38,12), d double, e string, f string, g boolean, h date, i timestamp, j timestamp, k binary, l string, m string, n array<long>, o string, p double");
        assertThat(story.rows(
                        "select a, b, c::text, d, e, length(f), g, h, i, j, hex(k), l[-1], m, n, o, p from bronze.t where _row in (1, "
                                + (rows + 1) + ") order by _row"))
                .containsExactly(
                        "9007199254740993 1234567890123456.7891 0.000000000001 1.1 007 0 true 1500-01-01 2020-06-25T10:00:00.123456Z 2020-06-25T03:00:00Z 00FF5C 1 {\"a\": 1} [1, null] 10:00:00 NaN",
                        "null ".repeat(16).strip());
    }

    @Test
    void aWholeTableIsEachDaysFullDelivery() {
        source("id int, v text", "key: id");
        story.model("days", "kind: snapshot", "from bronze.t");
        assertThat(after("insert into orders values (1, 'a'), (2, 'b')", D23).built())
                .hasSize(1);
        assertThat(after("update orders set v = 'a' where id = 1", D23).isIdle())
                .isTrue();
        assertThat(built(after("delete from orders where id = 1", D23), "days")).containsExactly(D23);
        assertThat(built(after("alter table orders add w int default 7", D24), "days"))
                .containsExactly(D24);
        assertThat(story.rows("select _slice, id, w from days order by 1"))
                .containsExactly(D23 + " 2 null", D24 + " 2 7");
    }

    @Test
    void aWatermarkLosesNoRowAndTheLookbackRebuildsNothing() {
        source(
                "id int, v text, \"Updated At\" timestamp",
                "delivery: delta, key: id, on_bad_row: quarantine, watermark: {column: Updated At, lookback: 1d}");
        story.model("now", "kind: merge; key: id", "select id, v from bronze.t");
        after(
                "insert into orders values (1, 'a', '2020-06-23 10:00'), (2, 'a', '2020-06-01'), (null, 'bad', '2020-06-23'), (3, 'a', null)",
                D23);
        long version = story.varve().describe("bronze.t").version();
        assertThat(after("select 1", D24).isIdle()).isTrue();
        assertThat(story.varve().describe("bronze.t").version()).isEqualTo(version);

        after(
                "insert into orders values (4, 'same time', '2020-06-23 10:00'), (5, 'late', '2020-06-22 11:00'), (6, 'too late', '2020-06-20')",
                D24);
        for (String value : List.of("b", "a")) {
            assertThat(after("update orders set v = '" + value + "' where id = 1", D24)
                            .built())
                    .hasSize(1);
        }
        assertThat(story.rows("select id, v from now order by id"))
                .containsExactly("1 a", "2 a", "3 a", "4 same time", "5 late");
        assertThat(story.rows("select count(*), (select count(*) from bronze.t__rejects) from bronze.t"))
                .containsExactly("7 1");

        story.run(RunRequest.select("bronze.t").force());
        assertThat(story.rows("select count(*), max(id) from bronze.t")).containsExactly("8 6");
    }

    @Test
    void eventsLandOnceEvenIfTheyAreAlikeOrOneIsDatedInTheFuture() {
        source("ts timestamptz", "delivery: events, event_time: ts, watermark: {column: ts, lookback: 1h}");
        after("insert into orders values (date_trunc('minute', now())), ('2999-01-01')", D23);
        after("insert into orders select min(ts) from orders", D23);
        after("insert into orders values (now())", D23);
        assertThat(story.rows("select count(*), count(distinct _row) from bronze.t"))
                .containsExactly("4 4");
    }

    @Test
    void aRowInTheFutureDoesNotHideThoseThatChangeBetweenTwoRuns() {
        source("id int, ts timestamp", "delivery: delta, key: id, watermark: {column: ts, lookback: 1h}");
        after("insert into orders values (1, '2020-06-23'), (2, '2999-01-01')", D23);
        after("insert into orders values (3, '2020-06-24')", D24);

        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "2", "3");
    }

    @Test
    void anErrorSaysWhatAndShowsNoSecretAndANameStaysText() {
        source("id int", "");
        Function<String, String> failure =
                jdbc -> story.source("t", "jdbc: {" + jdbc + "}").failure();
        assertThat(failure.apply("url: '" + Postgres.url().replace(Postgres.PASSWORD, "mistaken") + "', table: orders"))
                .contains("password authentication failed")
                .doesNotContain("mistaken");
        assertThat(failure.apply("url: 'jdbc:postgresql://127.0.0.1:x/?password=mistaken', table: orders"))
                .contains("no driver")
                .doesNotContain("mistaken");
        assertThat(failure.apply("url: '" + Postgres.url() + "', table: 'orders\"; drop table orders; --'"))
                .contains("does not exist");
        assertThat(story.source("t", "jdbc: {url: '" + Postgres.url() + "', table: orders}")
                        .run()
                        .warnings())
                .singleElement()
                .asString()
                .contains("has no rows");
        assertThatThrownBy(story.source("t", "jdbc: {url: x, table: orders}, delivery: delta, key: id")::run)
                .hasMessageContaining("needs a watermark");
    }

    @ParameterizedTest
    @CsvSource({
        "timestamptz, '2020-06-23 10:00', '2020-06-22 11:00'",
        "bigint, 20000, 10001",
        "date, 2020-06-23, -infinity"
    })
    void aTransactionThatCommitsLateIsLoadedByDefault(String type, String greatest, String earlier)
            throws SQLException {
        source(
                "id int, mark " + type,
                "delivery: delta, key: id, watermark: {column: mark}"
                        + (type.equals("date") ? ", columns: {mark: date}, nulls: [-infinity]" : ""));
        try (Connection slow = DriverManager.getConnection(Postgres.url());
                Statement statement = slow.createStatement()) {
            statement.execute("begin; insert into orders values (1, '%s')".formatted(earlier));
            after("insert into orders values (2, '%s')".formatted(greatest), D23);
            statement.execute("commit");
        }

        story.runOn(D24);

        assertThat(story.runOn(D25).isIdle()).isTrue();
        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "2");
    }

    @Test
    void theLookbackBringsBackNeitherAnErasedRowNorOneThatHasGainedAColumn() {
        source("n int, who text, ts timestamp", "delivery: events, event_time: ts, watermark: {column: n}");
        after("insert into orders values (1, 'ann', '2020-06-23'), (2, 'bo', '2020-06-23')", D23);
        after("alter table orders add w int default 7; insert into orders values (3, 'cy', '2020-06-24')", D24);
        story.varve().upkeep().erase("bronze.t", "who", "ann", Upkeep.Mode.CARRY_OUT);

        after("insert into orders values (4, 'di', '2020-06-25')", D25);

        assertThat(story.rows("select who from bronze.t order by n")).containsExactly("bo", "cy", "di");
    }

    @Test
    void aNumberLosesNoRowToOneThatIsFarAheadNorToANewStartOrToItsUnit() {
        source("id int, mark bigint", "delivery: delta, key: id, watermark: {column: mark}");
        long now = Instant.now().toEpochMilli();

        for (String change : List.of(
                "values (1, 1)",
                "values (2, 999999999)",
                "values (3, 3)",
                "values (4, %s), (5, %1$s + 1)".formatted(now),
                "values (6, %s - 60000)".formatted(now))) {
            after("insert into orders " + change, D23);
        }
        after("truncate orders; insert into orders values (7, 1)", D24);

        assertThat(story.rows("select id from bronze.t order by id"))
                .containsExactly("1", "2", "3", "4", "5", "6", "7");
    }
}
