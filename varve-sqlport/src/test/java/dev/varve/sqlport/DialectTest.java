package dev.varve.sqlport;

import static dev.varve.sqlport.Port.refusal;
import static dev.varve.sqlport.Port.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.lake.storage.Scratch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The answers are PostgreSQL's, where DuckDB's would be others. {@link DifferentialTest} asks PostgreSQL itself. */
class DialectTest {
    @RegisterExtension
    final Port port = new Port();

    private Connection connect() throws SQLException {
        port.story.rows(
                "create table t as from (values (1, 'a_b', 4.00, 0.12345678::double), (2, 'Ann Smith', null, 0.5), (3, '50%', 10.55, null)) t(id, name, amount, rate)");
        return port.granting("t").connect();
    }

    @Test
    void aQueryGetsPostgresAnswer() throws SQLException {
        Connection connection = connect();

        for (String line : """
        select 7 / 2, -7 / 2, 7.0 / 2, floor(0.3 / 0.1), round(2.5::float), round(1.005 / 1, 2) ⇒ 3 -3 3.5 3 2 1.01
        select sum(cast(rate as numeric)), cast(1234567.89 as float) from t ⇒ 0.62345678 1234567.89
        select string_agg(id::text, '' order by amount desc) from t ⇒ 231
        select name like '%\\_%', name similar to 'a%', name ~ 'b', amount >= '4.004', format('%s-%L', id, name) from t where id = 1 ⇒ t t t f 1-'a_b'
        select extract(second from time '10:00:10.7'), timestamptz '2020-06-24 10:00Z' at time zone '+03', date '2020-03-01' - date '2020-02-01' ⇒ 10.700000 2020-06-24 07:00:00 29
        select to_char(to_date('26 Jun 2020', 'DD Mon YYYY'), 'FMDay, YYYY-MM'), to_char(1234.5, 'FM9,990.00'), timestamp '2020-03-01' - '2020-01-31 02:00' ⇒ Friday, 2020-06 1,234.50 29 days 22:00:00
        select count, array_agg from (select count(*), array_agg(name order by id) from t where id = any('{1,2}')) c ⇒ 2 {a_b,"Ann Smith"}
        select 3::numeric in (select 2.5), substr('abc', -1, 3) ⇒ f a
                select id / 10 as "Id", count(*) from t group by "Id" ⇒ 0 3
                select -id as "Id" from t order by id limit 1 ⇒ -1
                select (select count(*) from t "A" where "A".id < a.id) from t a where id = 3 ⇒ 2
                select E'caf\\u00e9\\\\u', string_agg(distinct (-id)::text, ''), count(distinct (id / 2, amount is null)), log(2, 8) from t ⇒ café\\u -1-2-3 3 3
        with recursive r(n) as (select 1 union all select n + 1 from r where n < 4) select sum(n) from r ⇒ 10
        select id + 1 as id from t group by id order by id desc limit 1 ⇒ 4
        select count(*) from generate_series(date '2020-01-01', date '2020-03-01', '1 month') d, lateral (values (d), (d)) v ⇒ 6""".lines().toList()) {
            assertThat(rows(connection, line.replaceFirst(" ⇒ .*", "")))
                    .as(line)
                    .containsExactly(line.replaceFirst(".* ⇒ ", ""));
        }
    }

    @Test
    void whatPostgresRefusesOrThePortCannotVouchForIsAnError() throws SQLException {
        Connection connection = connect();

        Map.of(
                        "select id / 0 from t",
                        "22012",
                        "select rate / 0 from t",
                        "22012",
                        "select '1.5'::int",
                        "22P02",
                        "select strftime(now(), '%Y')",
                        "42883",
                        "select id + name from t",
                        "42883",
                        "select id as n, n + 1 from t",
                        "42703",
                        "select * exclude (id) from t",
                        "0A000",
                        "select name::char(2) from t",
                        "0A000",
                        "select id from t, pg_class",
                        "0A000",
                        "select id from t qualify row_number() over () = 1",
                        "0A000")
                .forEach((query, state) ->
                        assertThat(refusal(connection, query)).as(query).startsWith(state));
    }

    @Test
    void aViewAndASessionThatAsksKeepDuckDbsRules() throws SQLException {
        connect();
        port.story.model("halves", "kind: view", "select id, id / 2 as half, interval 1 day as span from t");
        Connection connection = port.granting("halves").connect();

        assertThat(rows(connection, "select half, id / 2, span from halves where id = 1"))
                .containsExactly("0.5 0 1 day");
        assertThat(refusal(connection, "select 1 from halves where exists (select 1 from t)"))
                .startsWith("42P01");
        assertThat(rows(connection, "describe halves")).hasSize(3);
        rows(connection, "set varve.dialect = 'duckdb'");
        assertThat(rows(connection, "select 7 / 2")).containsExactly("3.5");
        assertThat(refusal(connection, "set varve.dialect = 'oracle'")).startsWith("22023");
    }

    @Test
    void aParameterIsDescribedByItsUse() throws SQLException {
        try (PreparedStatement query = connect()
                .prepareStatement("select amount * ? from t where id = any(?) and name like ? and rate > ? limit ?")) {
            List<String> types = new ArrayList<>();
            for (int i = 1; i <= 5; i++) {
                types.add(query.getParameterMetaData().getParameterTypeName(i));
            }

            assertThat(types).containsExactly("numeric", "_int4", "text", "float8", "int8");
        }
    }

    @Test
    void aFilterStillSkipsFiles() throws SQLException {
        Connection connection = port.hr().connect();
        port.story.files("lake/silver/staff/_slice=2020-06-23", "parquet").forEach(Scratch::discard);

        assertThat(
                        rows(
                                connection,
                                "select count(*) from silver.staff s where s._slice >= to_date('2020-06-25', 'YYYY-MM-DD') and id > 0"))
                .containsExactly("3");
        assertThat(refusal(connection, "select max(id) from silver.staff")).contains("be read");
    }
}
