package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A merge gives the rows of a full build, and takes its shortcut only where that is proved. */
class KeyIsolationTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        only the changed keys | select k, v from bronze.t where v > 0
        only the changed keys | select k, sum(v) as v from (select * from bronze.t) group by k
        only the changed keys | with c as (select k, v from bronze.t) select k, sum(v) over (partition by k) as v from c
        is derived            | select lower(k) as k, sum(v) as v from bronze.t group by 1
        is derived            | select lower(k) as k, sum(v) as v from (select * replace (upper(k) as k) from bronze.t) group by 1
        more than once        | select a.k, sum(b.v) as v from bronze.t a join bronze.t b on lower(a.k) = lower(b.k) group by 1
        more than once        | select k, v / (select sum(v) from bronze.t) as v from bronze.t
        across keys           | select k, sum(v) over () as v from bronze.t
        across keys           | select k, v from bronze.t qualify v = max(v) over ()
        across keys           | select k, v from bronze.t order by v limit 1
        set operation         | select k, v from bronze.t except select 'A', 5
        """)
    void itEqualsATableOfTheSameQuery(String reason, String query) {
        story.source("t", "delivery: delta, key: k")
                .model("m", "kind: merge; key: k", query)
                .model("whole", "", query);
        story.deliver("t", D23, "k,v", "a,100").run();
        story.deliver("t", D24, "k,v", "A,5").run("bronze.t");

        assertThat(story.varve().plan(RunRequest.select("m")).built())
                .singleElement()
                .asString()
                .contains(reason);
        story.run();
        assertThat(story.rows("select k, v from m order by k"))
                .isEqualTo(story.rows("select k, v from whole order by k"));
    }
}
