package dev.varve.command.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.VarveException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

class QueryTablesTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void theListingsShowAllThatCanBeReadAndNothingElse() {
        story.hr()
                .model("gold.names", "kind: view; description: Each once", "select distinct name from silver.staff")
                .run();
        story.model("gold.later", "kind: table", "select 1 as n")
                .rows("create table notes as select 1.5::decimal(4, 1) as d");

        assertThat(story.rows("SHOW TABLES;"))
                .containsExactly(
                        "bronze.departments null",
                        "bronze.employees null",
                        "gold.names Each once",
                        "notes null",
                        "silver.staff null");
        assertThat(story.rows("show tables from gold")).containsExactly("names Each once");
        assertThat(story.rows("show all tables")).contains("varve default notes [d] [DECIMAL(4,1)] false");
        assertThat(story.rows("show schemas"))
                .containsExactly("varve bronze", "varve default", "varve gold", "varve silver");
        assertThat(story.rows(SqlRequest.of("""
                                select table_type, column_name, data_type, column_comment
                                from information_schema.tables join information_schema.columns using (table_name) where tables.table_schema = 'gold'""").confined(Duration.ofMinutes(1))))
                .containsExactly("VIEW name VARCHAR null");
        assertThat(story.rows("describe gold.names")).singleElement().asString().startsWith("name VARCHAR");
    }

    @Test
    void explainShowsAPlanAndNeverWrites() {
        story.rows("create table t as select range as id from range(3)");
        assertThat(String.join("\n", story.rows("explain select count(*) from t where id > 1")))
                .contains("Aggregate");
        assertThat(story.rows(SqlRequest.of("explain analyze from t").confined(Duration.ofMinutes(1))))
                .anyMatch(line -> line.contains("3 rows"));
        assertThatThrownBy(() -> story.rows("explain analyze delete from t")).hasMessageContaining("Only a query");
        assertThatThrownBy(() -> story.rows("explain from nothing")).hasMessageContaining("There is no table nothing");
        assertThat(story.count("t")).isEqualTo(3);
    }

    @Test
    void aViewReadsTheDefaultSchemasTableAlthoughItsOwnSchemaHasOneOfThatName() {
        story.rows("create table rates as select 1 as rate");
        story.model("gold.rates", "kind: table", "select 2 as rate")
                .model("gold.usual", "kind: view", "select rate as usual from rates")
                .model("gold.both", "kind: table", "select usual, rate from gold.usual, gold.rates")
                .run();

        assertThat(story.rows("select usual, rate from gold.usual, gold.rates")).containsExactly("1 2");
        assertThat(story.rows("select usual, rate from gold.both")).containsExactly("1 2");
    }

    /** The first rows are more than the engine buffers, so they arrive. It then seeks the next for ever. */
    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aQueryCanBeCancelledBetweenTwoRows() {
        AtomicLong read = new AtomicLong();
        AtomicLong seen = new AtomicLong();
        SqlRequest stalling = SqlRequest.of(
                        "select repeat('x', 1000) || range from range(1000000000000000) where range < 50000 or hash(range) = 1")
                .cancelledWhen(() -> read.get() > 0 && seen.getAndSet(read.get()) == read.get());
        try (QueryResult rows = story.varve().sql(stalling)) {
            assertThatThrownBy(() -> rows.forEach(row -> read.incrementAndGet()))
                    .hasMessage("The query was cancelled.");
        }
        assertThat(story.rows("select 1")).containsExactly("1");
    }

    @Test
    void aTimeOnAnotherZonesClockIsNotMadeAnInstant() {
        assertThat(story.rows("select timestamptz '2020-10-25 00:30:00+00' at time zone 'America/New_York'"))
                .containsExactly("2020-10-24T20:30");
    }

    @Test
    void aCommentThatIsNeverClosedChangesNothing() {
        story.rows("create table t as select range as id from range(3)");
        for (String statement : List.of(
                "delete from t /* only: where id = 1",
                "delete from t where id > 0 /* and id < 2",
                "update t set id = 7 /* where id = 1",
                "drop table t /* no")) {
            assertThatThrownBy(() -> story.rows(statement)).isInstanceOf(VarveException.class);
        }
        assertThat(story.rows("select id from t order by id")).containsExactly("0", "1", "2");
    }
}
