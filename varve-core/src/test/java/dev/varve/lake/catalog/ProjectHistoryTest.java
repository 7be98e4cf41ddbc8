package dev.varve.lake.catalog;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Story;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProjectHistoryTest {
    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void june() {
        story.set("vars", "{vat: 20}")
                .source("t", "")
                .model("board", "kind: view", "select gross(v) as v from bronze.t");
        story.write("macros/m.sql", "create macro gross(net) as net + $vat;");
        story.deliver("t", D23, "v", "100").run();
    }

    private List<String> at(String tag, String query) {
        return story.rows(SqlRequest.of(query).at(tag));
    }

    @Test
    void aTagKeepsItsViewsMacrosAndVariables() {
        story.varve().upkeep().tag("june");
        story.set("vars", "{vat: 7}").model("board", "kind: view", "select v from bronze.t");
        story.write("macros/m.sql", "create macro gross(net) as 0;");

        assertThat(at("june", "from board")).containsExactly("120");
        assertThat(at("june", "select gross(1), $vat")).containsExactly("21 20");
        assertThat(story.rows("from board")).containsExactly("100");
        story.delete("models/board.sql");
        story.run();
        assertThat(at("june", "from board")).containsExactly("120");
    }

    @Test
    void aTagListsWhatWasNotUpToDate() {
        story.model("m", "kind: snapshot", "from bronze.t").run();
        story.deliver("t", D23, "v", "101").run("bronze.t");

        assertThat(story.varve().upkeep().tag("early").stale()).isEqualTo(Map.of("m", List.of(D23)));
    }

    @Test
    void anEnvironmentKeepsItsOwnViews() {
        Story main = story.fixed();
        story.set("vars", "{vat: 7}").in("dev").run();

        assertThat(story.varve().environments().diff("dev", List.of()).tables())
                .singleElement()
                .asString()
                .contains("board");
        try (QueryResult rows = main.varve().asDefinedIn("dev").sql("select v::int from board")) {
            assertThat(rows.toList()).containsExactly(List.of(107L));
        }
        assertThat(main.rows("from board")).containsExactly("120");
    }

    @Test
    void aPromotionDoesNotTakeBackAnEditOfProductions() {
        story.model("theirs", "", "select 1 as a")
                .model("ours", "", "select 1 as a")
                .run();
        Story branch = story.model("ours", "", "select 2 as a").fixed();
        branch.in("dev").run();
        story.model("ours", "", "select 1 as a")
                .model("theirs", "", "select 3 as a")
                .run();

        assertThatThrownBy(() -> branch.promote("dev")).hasMessageContaining("theirs");
        assertThat(story.rows("select a from theirs")).containsExactly("3");
        story.model("ours", "", "select 2 as a").promote("dev");
        assertThat(story.rows("select ours.a, theirs.a from ours, theirs")).containsExactly("2 3");
    }
}
