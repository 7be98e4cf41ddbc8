package dev.varve.kafka;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Postgres;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.shared.text.Digest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The events here are Debezium's own, from a real PostgreSQL. */
@Tag("slow")
class DebeziumTest {
    private final String table = "t" + Digest.randomId();

    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    private void execute(String sql) {
        Postgres.execute(sql.replace("TABLE_", table));
    }

    private void source(String settings) {
        story.source(
                "t",
                "kafka: {servers: '%s', topic: %s}, format: debezium, %s".formatted(Broker.PLAIN, table, settings));
    }

    private List<String> database(String query) throws SQLException {
        List<String> found = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(Postgres.url());
                ResultSet rows = connection.createStatement().executeQuery(query.formatted(table))) {
            while (rows.next()) {
                found.add(rows.getString(1));
            }
        }
        return found;
    }

    /** Text too long and too random to stay in its row. */
    private static String large(int seed) {
        return "(select string_agg(md5(g::text || %d), '') from generate_series(1, 400) g)".formatted(seed);
    }

    @ParameterizedTest
    @CsvSource({"1, default, 1", "2, full, 1", "3, default, 3", "4, full, 3"})
    void aMergeOfACompactedTopicEqualsTheDatabase(int seed, String identity, int partitions) throws Exception {
        Random random = new Random(seed);
        execute(
                "create table TABLE_ (id int primary key, n int not null, body text); alter table TABLE_ replica identity "
                        + identity + "; insert into TABLE_ values (0, 0, 'before the snapshot')");
        Broker.createCompacted(table, partitions, Duration.ofDays(1));
        source("key: id" + (partitions > 1 ? ", metadata: {lsn: source.lsn}, order_by: lsn" : ""));
        story.model("now", "kind: merge; key: id", "select id, n, body from bronze.t");
        String query = "select concat_ws(' ', id, n, md5(body)) from %s order by id";

        try (Debezium debezium = new Debezium(table, Map.of())) {
            int sent = 0;
            for (int day = 0; day < 8; day++) {
                for (int step = 0; step < 25; step++) {
                    execute(change(random, identity.equals("full")));
                }
                debezium.catchUp();
                // A later record closes the segment, and only a closed one is compacted.
                execute(
                        "insert into TABLE_ select -g, 0 from generate_series(1, 9) g; delete from TABLE_ where id < 0");
                sent = debezium.catchUp();
                int all = sent;
                Servers.await(
                        "the log cleaner",
                        () -> IntStream.range(0, partitions)
                                        .map(partition ->
                                                Broker.offsets(table, partition).size())
                                        .sum()
                                < Math.min(all, 90));
                story.runOn(Story.day(day / 2));

                assertThat(story.rows(query.formatted("now"))).as("day " + day).isEqualTo(database(query));
            }
            assertThat(story.count("bronze.t"))
                    .as("the records that compaction left")
                    .isLessThan(sent);
        }
        assertThat(story.rows("select distinct _op from bronze.t")).contains("I", "U", "D", "T");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    /** Only with the whole row before does a large value outlast compaction. */
    private static String change(Random random, boolean largeValues) {
        int id = random.nextInt(12);
        int n = random.nextInt(1_000);
        int dice = random.nextInt(100);
        if (dice < 40) {
            return "insert into TABLE_ values (%d, %d, %s) on conflict (id) do update set body = excluded.body"
                    .formatted(id, n, largeValues ? large(n) : "'text " + n + "'");
        }
        if (dice < 65) {
            return "update TABLE_ set n = %d where id between %d and %2$d + 2".formatted(n, id);
        }
        if (dice < 80) {
            return "update TABLE_ set id = %d where id = %d and not exists (select from TABLE_ where id = %1$d)"
                    .formatted(n % 12, id);
        }
        return dice < 97 ? "delete from TABLE_ where id = " + id : "truncate TABLE_";
    }

    @ParameterizedTest
    @ValueSource(strings = {"adaptive", "isostring", "nanoseconds"})
    void everyTypeKeepsItsValue(String precision) throws Exception {
        execute(
                "create table TABLE_ (id int primary key, a numeric(12,3), b numeric, c date, d timestamp, e timestamptz, f time, g bytea, h uuid, i float8, j int[], k jsonb)");
        Broker.create(table, 1);
        source("key: id");
        try (Debezium debezium = new Debezium(table, Map.of("time.precision.mode", precision))) {
            execute(
                    "insert into TABLE_ values (1, -1234.5, 0.125, '1969-12-31', '2020-06-25 12:00:00.123456', '2020-06-25 12:00+09', '08:30:00.5', '\\x00ff', '00000000-0000-0000-0000-000000000001', 'NaN', '{1,null}', '{\"a\": 1}')");
            execute(
                    "insert into TABLE_ (id, c, d, e) values (2, 'infinity', 'infinity', 'infinity'), (3, '-infinity', '-infinity', '-infinity')");
            debezium.catchUp();
        }

        assertThat(story.warnings()).contains("infinite time in c", "infinite time in d", "infinite time in e");
        assertThat(story.latest("select a, b::double, c, d, e, f, hex(g), h[-1], i, j, k from bronze.t where id = 1"))
                .containsExactly(
                        "-1234.500 0.125 1969-12-31 2020-06-25T10:00:00.123456Z 2020-06-25T03:00:00Z 08:30:00.5 00FF 1 NaN [1, null] {\"a\": 1}");
        assertThat(story.latest("select c, d, e from bronze.t where id > 1 order by id"))
                .containsExactly(
                        "9999-12-31 9999-12-31T23:59:59.999999Z 9999-12-31T23:59:59.999999Z",
                        "0001-01-01 0001-01-01T00:00:00Z 0001-01-01T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "map"})
    void aLargeValueOfAnyTypeOutlastsAnUpdateOfAnotherColumn(String hstore) throws Exception {
        execute(
                "create extension if not exists hstore; create table TABLE_ (id int primary key, n int, a text, b bytea, c text[], d int[], e hstore, f jsonb, g uuid[], h bigint[])");
        Broker.create(table, 1);
        source("key: id");
        story.model("now", "kind: merge; key: id", "from bronze.t");
        try (Debezium debezium = new Debezium(table, Map.of("hstore.handling.mode", hstore))) {
            execute("""
                    insert into TABLE_ select 1, 1, v, v::bytea, array[v], array_agg(hashtext(g::text)), hstore('k', v), jsonb_build_object('k', v), array_agg(md5(g::text)::uuid), array_agg(hashtext(g::text)::bigint)
                    from %s as t(v), generate_series(1, 3000) g group by v""".formatted(large(1)));
            debezium.catchUp();
            story.runOn(D23);
            execute("update TABLE_ set n = 2");
            debezium.catchUp();
        }
        String values = "select md5((a, b, c, d, e, f, g, h)::text) from ";
        List<String> before = story.rows(values + "now");
        story.runOn(D24);

        assertThat(story.rows("select len(a), len(d) from bronze.t where n = 2"))
                .containsExactly("28 28");
        assertThat(story.rows(values + "now where n = 2")).isEqualTo(before);
    }

    @Test
    void aDeleteGoesByThePrimaryKeyAndNeverByAFiller() throws Exception {
        execute(
                "create table TABLE_ (id int primary key, code int not null); insert into TABLE_ values (1, 0), (2, 7)");
        Broker.create(table, 1);
        try (Debezium debezium = new Debezium(table, Map.of())) {
            execute("delete from TABLE_ where id = 2");
            debezium.catchUp();
        }
        source("key: code");
        assertThat(story.failure()).contains("primary_key");

        source("key: code, primary_key: id");
        story.run();
        assertThat(story.latest("select id, code from bronze.t")).containsExactly("1 0");
    }

    @Test
    void flattenedEventsAndThoseWithoutASchemaAreRead() throws Exception {
        execute(
                "create table TABLE_ (id int primary key, price numeric(10,2), born date); insert into TABLE_ values (1, 1, '2020-01-01'), (2, 2, null)");
        Broker.create(table, 1);
        source("key: id, columns: {price: {type: 'decimal(10,2)', format: base64}, born: date}");
        try (Debezium debezium = new Debezium(
                table,
                Map.of(
                        "converter.schemas.enable", "false",
                        "transforms", "flat",
                        "transforms.flat.type", "io.debezium.transforms.ExtractNewRecordState",
                        "transforms.flat.add.fields", "op",
                        "transforms.flat.delete.tombstone.handling.mode", "rewrite"))) {
            execute("update TABLE_ set price = -2.5 where id = 1; delete from TABLE_ where id = 2");
            debezium.catchUp();
        }
        story.run();

        assertThat(story.latest("from bronze.t")).containsExactly("1 -2.50 2020-01-01");
    }
}
