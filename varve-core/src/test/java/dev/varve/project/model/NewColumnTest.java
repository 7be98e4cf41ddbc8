package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An input's new column can change what an unchanged query means. */
class NewColumnTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select id, (select count(*) from bronze.b where k = id) as n from bronze.a",
                "select id from bronze.a where exists (from bronze.b where k = id)",
                "select n from bronze.a, (select count(*) as n from bronze.b where k = id)",
                "select to_json(b) as j from bronze.b",
                "select to_json(bronze.b) as j from bronze.b",
                "select b.to_json() as j from bronze.b",
                "with c as (from bronze.b) select c::text as j from c",
                "select to_json(struct_pack(*columns(*))) as j from bronze.b",
                "select [*columns(*)]::text as j from bronze.b"
            })
    void oldSlicesAreRebuiltWhereTheyWouldComeOutOtherwise(String query) {
        story.source("a", "")
                .source("b", "")
                .model("m", "kind: snapshot", query)
                .deliver("a", D23, "id", "1")
                .deliver("b", D23, "k", "1")
                .run();

        assertThat(story.deliver("b", D24, "k,id", "1,7").builds("m")).containsExactly(D23, D24);
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void aColumnThatTheQueryCannotMeanRebuildsNothing() {
        story.source("a", "")
                .source("b", "")
                .model(
                        "m",
                        "kind: snapshot",
                        "with c as (select * from bronze.b) select a.id, count(*) as n from bronze.a join c on k = a.id group by 1");
        story.deliver("a", D23, "id", "1").deliver("b", D23, "k", "1").run();

        assertThat(story.deliver("b", D24, "k,id", "1,7").builds("m")).containsExactly(D24);
    }

    @Test
    void aMergeComputesAllKeysAgain() {
        story.source("a", "delivery: delta, key: id")
                .model("m", "kind: merge; key: id", "select id,  a.to_json() as j from bronze.a");
        story.deliver("a", D23, "id", "1").run();

        story.deliver("a", D24, "id,extra", "2,x").run();

        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }
}
