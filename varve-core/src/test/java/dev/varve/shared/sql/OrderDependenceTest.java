package dev.varve.shared.sql;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrderDependenceTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        select first(name) as x from bronze.t                     | b
        select string_agg(name, '') as x from bronze.t            | ba
        select list(name)[1] as x from passed                     | b
        select name as x from bronze.t limit 1                    | b
        select name as x from bronze.t qualify row_number() over () = 1 | b
        """)
    void aReorderedFileRebuildsAQueryThatGoesByTheOrder(String query, String value) {
        story.source("t", "").model("passed", "kind: snapshot", "from bronze.t").model("m", "kind: snapshot", query);
        story.deliver("t", D23, "name", "a", "b").run();
        story.deliver("t", D23, "name", "b", "a").run();

        assertThat(story.rows("select x from m")).containsExactly(value);
    }

    @Test
    void aQueryThatGivesItsOwnOrderIsSpared() {
        story.source("t", "")
                .model("m", "kind: snapshot", "select string_agg(name, '' order by name) as x from bronze.t");
        story.deliver("t", D23, "name", "a", "b").run();

        assertThat(story.deliver("t", D23, "name", "b", "a").builds("m")).isEmpty();
    }
}
