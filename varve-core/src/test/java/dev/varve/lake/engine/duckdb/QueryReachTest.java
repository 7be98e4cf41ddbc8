package dev.varve.lake.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A new version of DuckDB may bring new ways to look at the engine. Each must be judged before it gets past these tests. */
class QueryReachTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void everyFunctionThatLooksBeyondItsArgumentsIsForbiddenOrKnownToBeHarmless() {
        assertThat(story.rows("""
                        select distinct function_name from duckdb_functions()
                        where function_type = 'scalar' and stability <> 'CONSISTENT'
                           or function_type = 'macro' and regexp_matches(macro_definition, '(?i)duckdb_|pragma_|current_setting|getvariable|query')"""))
                .filteredOn(function -> !QueryReach.FORBIDDEN_FUNCTIONS.contains(function))
                .containsExactlyInAnyOrder(
                        "current_connection_id current_database current_date current_query_id current_schema current_transaction_id error gen_random_uuid get_current_time get_current_timestamp now random setseed sleep_ms today transaction_timestamp txid_current uuid uuidv4 uuidv7 vector_type"
                                .split(" ", -1));
    }

    @Test
    void everyViewThatNeedsNoSchemaIsKnownByItsName() {
        assertThat(story.rows(
                        "select view_name from duckdb_views() where internal and schema_name <> 'information_schema'"))
                .isNotEmpty()
                .allMatch(QueryReach::isEngines);
    }
}
