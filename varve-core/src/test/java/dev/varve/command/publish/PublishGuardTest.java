package dev.varve.command.publish;

import static dev.varve.Story.D23;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishGuardTest {
    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void published() {
        story.set("publish", "{out: {files: 'out/{date}.csv', tables: [m]}}")
                .source("t", "")
                .model("m", "kind: snapshot", "from bronze.t");
        story.deliver("t", D23, "v", "first").run();
        assertThat(failures()).isEmpty();
    }

    private List<RunReport.Failed> failures() {
        return story.varve().publish(List.of()).failed();
    }

    private Path file(String day) {
        return story.root().resolve("out/" + day + ".csv");
    }

    @Test
    void aStaleSliceStaysAtHome() {
        story.deliver("t", D23, "v", "second").run();
        story.deliver("t", D23, "v", "third").run("bronze.t");

        assertThat(failures()).singleElement().asString().contains(D23, "stale");
        assertThat(file(D23)).hasContent("v\nfirst");
        story.run();
        assertThat(failures()).isEmpty();
        assertThat(file(D23)).hasContent("v\nthird");
    }

    @Test
    void aBlockedSliceDoesTooAndARunOfItFails() {
        story.deliver("t", D23, "v", "second").run();
        story.deliver("t", D23, "v", "too,many").failure();

        assertThat(failures()).singleElement().asString().contains("blocked");
        assertThat(story.varve().run(RunRequest.select("m").slice(D23)).succeeded())
                .isFalse();
    }

    @Test
    void anEditedFileIsNotReplaced() {
        story.write("out/" + D23 + ".csv", "v\nmine\n");
        story.deliver("t", D23, "v", "second").run();

        assertThat(failures()).singleElement().asString().contains("has been edited");
        assertThat(file(D23)).hasContent("v\nmine");
        assertThat(story.varve().publishAll(List.of()).failed()).isEmpty();
        assertThat(file(D23)).hasContent("v\nsecond");
    }

    @Test
    void aFormulaIsGuardedUnlessTheTargetIsRaw() {
        story.deliver("t", D23, "v", "=1+1", "@cmd", "-A1", "+49 170 1", "-5").run();

        assertThat(story.varve().publish(List.of()).warnings())
                .singleElement()
                .asString()
                .contains("3 fields", "raw: true");
        assertThat(file(D23)).hasContent("v\n'=1+1\n'@cmd\n'-A1\n+49 170 1\n-5");
        story.set("publish", "{out: {files: 'out/{date}.csv', tables: [m], raw: true}}");
        assertThat(failures()).isEmpty();
        assertThat(file(D23)).content().contains("\n=1+1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"varve.yaml", "models/m.sql", "landing/t_" + D23 + ".csv", "lake/default/m/x.csv"})
    void aQuerysRowsReplaceNothingOfTheProject(String path) {
        assertThatThrownBy(() -> story.varve().checkOutput(story.root().resolve(path)))
                .isInstanceOf(InvalidRequestException.class);
    }
}
