package dev.varve.command.inspect;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Progress;
import dev.varve.QueryResult;
import dev.varve.ShowRequest;
import dev.varve.Story;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SlicePreviewTest {
    @RegisterExtension
    final Story story = new Story().hr();

    private final List<String> warnings = new ArrayList<>();

    private List<String> show(ShowRequest request) {
        Progress listener = new Progress() {
            @Override
            public void warning(String text) {
                warnings.add(text);
            }
        };
        try (QueryResult result = story.varve().reportingTo(listener).show(request)) {
            return result.toList().stream().map(Object::toString).toList();
        }
    }

    @Test
    void itComputesTodaysQueryAndLeavesTheLakeAlone() {
        story.run();
        List<String> before = story.lakeFiles();
        story.model(
                "silver.staff",
                "kind: snapshot; expect: [{name: late, check: id > 1, else: drop}]",
                "select id from bronze.employees order by id desc");
        story.model("seen", "kind: view", "select count(*) as n from bronze.employees");

        assertThat(show(ShowRequest.of("silver.staff"))).containsExactly("[3]", "[2]");
        assertThat(warnings).singleElement().asString().contains("\"late\" fails for 1 row");
        assertThat(show(ShowRequest.of("silver.staff").limit(1))).containsExactly("[3]");
        assertThat(show(ShowRequest.of("silver.staff").slice(D23).unmet("late")))
                .containsExactly("[1]");
        assertThat(show(ShowRequest.of("seen").slice(D23))).containsExactly("[2]");
        assertThat(story.lakeFiles()).isEqualTo(before);
    }

    @Test
    void aSliceThatWouldFailIsShownWithAWarning() {
        story.run();
        story.model("m", "key: code", "select code from bronze.employees order by 1");

        assertThat(show(ShowRequest.of("m"))).containsExactly("[HR]", "[IT]", "[IT]");
        assertThat(warnings).singleElement().asString().contains("A run would fail m", "code = IT");
    }

    @Test
    void aRunningTotalThatIsNotBuiltIsComputedFromItsBeginning() {
        story.run();
        story.model(
                "total",
                "kind: snapshot; read: {total: previous}; columns: {n: long}",
                "select count(*) + coalesce((select n from total), 0) as n from silver.staff");

        assertThat(show(ShowRequest.of("total"))).containsExactly("[8]");
        story.run();
        assertThat(show(ShowRequest.of("total").slice(D24))).containsExactly("[5]");
    }

    @Test
    void whatCannotBeShownSaysWhy() {
        assertThatThrownBy(() -> show(ShowRequest.of("silver.staff"))).hasMessageContaining("has nothing yet");
        story.run();
        assertThatThrownBy(() -> show(ShowRequest.of("silver.staff").slice("2020-01-01")))
                .hasMessageContaining("do not call for it");
        assertThatThrownBy(() -> show(ShowRequest.of("silver.staff").slice("2020-06")))
                .hasMessageContaining("grain day");
        assertThatThrownBy(() -> show(ShowRequest.of("silver.staff").unmet("x")))
                .hasMessageContaining("no expectation");
        assertThatThrownBy(() -> show(ShowRequest.of("bronze.employees"))).hasMessageContaining("varve sql");
    }
}
