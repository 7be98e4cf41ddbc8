package dev.varve.command.inspect;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Diff;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExportDiffTest {
    @RegisterExtension
    final Story story = new Story()
            .source("t", "key: id")
            .deliver("t", D23, "id,zip,v", "9,z,9")
            .deliver("t", D24, "id,zip,v", "1,007,0.1", "2,x,0.7")
            .model(
                    "m",
                    "kind: snapshot; key: id",
                    "select id, zip as _id, v + 0.2::double as a__b, '' as note from bronze.t")
            .model("v", "kind: view", "select id, zip from bronze.t");

    private String against(String table, String text, String... key) {
        try (Diff diff = story.varve().diffAgainst(table, story.write("old.csv", text), List.of(key))) {
            return "+%s -%s ~%s %s".formatted(diff.added(), diff.removed(), diff.changed(), diff.unmatchedColumns());
        }
    }

    @Test
    void itGoesByNamesAndByThePresentRows() {
        story.run();
        assertThat(against("m", "NOTE,A__B,_ID,ID\n,0.9,x,2\n,0.3,007,1\n")).isEqualTo("+0 -0 ~0 []");
        assertThat(against("m", "id,_id,a__b,note\n1,7,0.3,\n3,x,0.9,\n")).isEqualTo("+1 -1 ~1 []");
        assertThat(against("m", "id,a__b,other\n1,0.3000001,a\n2,0.9,b\n2,0.9,b\n"))
                .isEqualTo("+0 -1 ~1 [_id, note, other]");
        assertThat(against("v", "id,zip\n1,007\n2,y\n")).isEqualTo("+1 -1 ~0 []");
        assertThat(against("v", "id,zip\n1,007\n2,y\n", "ID")).isEqualTo("+0 -0 ~1 []");
        assertThat(against("v", "id,zip\n")).isEqualTo("+2 -0 ~0 []");
    }

    @Test
    void whatCannotBeComparedIsSaid() {
        story.run();
        assertThatThrownBy(() -> against("m", "id\nabc\n")).hasMessageContainingAll("abc", "in the types of m");
        assertThatThrownBy(() -> against("m", "x,y\n1,2\n")).hasMessageContaining("has none of them");
        assertThatThrownBy(() -> against("m", "id\n1\n", "idd"))
                .hasMessageContaining("The key idd is not a column of both");
    }
}
