package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangeOrderTest {
    @RegisterExtension
    final Story story = new Story()
            .model("now", "kind: merge; key: id", "select id, v from bronze.t")
            .model("whole", "", "select id, v from bronze.t");

    private void assertRows(String... expected) {
        story.run();
        assertThat(story.rows("select id, v from now order by id")).containsExactly(expected);
        assertThat(story.rows("select id, v from whole order by id")).containsExactly(expected);
    }

    @Test
    void aDeleteWithOnlyItsKeyWinsOverWhatCameBeforeAndLosesToWhatIsNewer() {
        story.source("t", "delivery: cdc, key: id, order_by: seq")
                .deliver("t", D23, "op,id,seq,v", "I,1,5,a", "I,2,5,a", "I,3,5,a", "I,4,5,a");
        assertRows("1 a", "2 a", "3 a", "4 a");
        story.deliver("t", D25, "op,id,seq,v", "D,1,,", "D,2,,", "D,3,,", "D,9,,");
        assertRows("4 a");
        story.deliver("t", D26, "op,id,seq,v", "I,1,6,back", "U,2,4,replayed");
        assertRows("1 back", "4 a");
        // Delivered before the delete, however late it comes.
        story.deliver("t", D24, "op,id,seq,v", "U,1,7,late", "U,3,7,late");
        assertRows("4 a");
    }

    @Test
    void soDoesARowThatMeetsDeleteWhenUnderAnOrderOfTwoColumns() {
        story.source("t", "delivery: delta, key: id, order_by: [day, seq], delete_when: gone")
                .deliver(
                        "t",
                        D23,
                        "id,day,seq,v,gone",
                        "1,1,9,a,false",
                        "1,2,1,b,false",
                        "1,,,,true",
                        "2,2,1,b,false",
                        "2,,,,true",
                        "2,2,2,c,false");
        assertRows("2 c");
    }
}
