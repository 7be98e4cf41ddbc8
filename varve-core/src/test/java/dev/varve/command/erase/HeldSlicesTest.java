package dev.varve.command.erase;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An erase changes only what the erased rows made. */
class HeldSlicesTest {
    @RegisterExtension
    final Story story = new Story();

    private Upkeep.Erased erase(String column, String value) {
        return story.varve().upkeep().erase("bronze.t", column, value, Upkeep.Mode.CARRY_OUT);
    }

    private List<String> totals() {
        return story.rows("select total from m order by _slice");
    }

    @Test
    void aHeldBackEditOrCorrectionDoesNotSlipIn() {
        story.source("t", "key: id")
                .model("m", "kind: snapshot; freeze_after: 1d", "select sum(v) as total from bronze.t");
        story.deliver("t", D23, "id,v", "1,116")
                .deliver("t", D24, "id,v", "1,100", "2,20", "3,3")
                .deliver("t", D25, "id,v", "1,1")
                .run();
        story.model("m", "kind: snapshot; freeze_after: 1d", "select sum(v) + 3 as total from bronze.t")
                .deliver("t", D24, "id,v", "1,900", "2,20", "3,3")
                .run();

        erase("id", "2");
        assertThat(totals()).containsExactly("116", "103", "4");
        erase("id", "3");
        assertThat(totals()).containsExactly("116", "100", "4");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().reproduce("m", D24, null).identical()).isTrue();
    }

    @Test
    void otherSpellingsAreNamed() {
        story.source("t", "")
                .deliver("t", D23, "mail", "zed@example.org", "Zed@Example.org")
                .run();

        assertThat(erase("mail", "zed@example.org").report().failed())
                .singleElement()
                .asString()
                .contains("Zed@Example.org");
        assertThat(story.count("bronze.t")).isEqualTo(1);
    }

    @Test
    void aKeyWithManyOtherValuesNeedsAChoice() {
        story.source("t", "key: shop");
        IntStream.range(0, 12).forEach(i -> story.deliver("t", day(i), "shop,mail", "1,user" + i));
        story.run();

        assertThatThrownBy(() -> erase("mail", "user0")).hasMessageContainingAll("--by-value", "--by-key", "user11");
        story.varve().upkeep().erase("bronze.t", "mail", "user0", Upkeep.Reach.BY_VALUE, Upkeep.Mode.CARRY_OUT);
        story.run(RunRequest.all().force());
        assertThat(story.count("bronze.t")).isEqualTo(11);
    }
}
