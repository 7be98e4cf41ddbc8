package dev.varve.python;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is decided about Python without running it. */
class PythonProjectTest {
    private static final String PASS = "def model(inputs, context):\n    return inputs['bronze.t']";

    @RegisterExtension
    final Story story =
            new Story().source("t", "").deliver("t", D23, "id,v", "1,2").set("python", "{command: no/python}");

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            kind: view ~ py.py, line 2: a view is read in place
            engine: spark ~ A Python model runs on this machine
            input: bronze.t ~ inputs
            kind: table; inputs: [bronze.t, {bronze.t: [v]}] ~ line 3: bronze.t is listed twice
            inputs: [a.b.c] ~ a.b.c
            inputs: [gold.py] ~ reads itself
            vars: [rate] ~ there is no variable rate
            """)
    void aMistakeInTheHeaderIsNamed(String settings, String message) {
        story.python("gold.py", settings, PASS);
        assertThatThrownBy(story::requireNoMistake).hasMessageContaining(message);
    }

    @Test
    void settingsOutOfPlaceAreNotPassedOver() {
        for (String start : List.of(
                "import os\n# ---\n# kind: snapshot\n# ---\n", "# kind: snapshot\n", "# ---\n# kind: snapshot\n")) {
            story.write("models/py.py", start + PASS);
            assertThatThrownBy(story::requireNoMistake).hasMessageContaining("between two lines of # ---");
        }
    }

    @Test
    void aMissingPythonFailsOnlyItsModel() {
        story.python("gold.py", "kind: snapshot; inputs: bronze.t", PASS)
                .model("gold.plain", "kind: snapshot", "from bronze.t");
        assertThat(story.failure()).contains("Cannot start", "no/python", "python: {command:");
        assertThat(story.count("gold.plain")).isOne();
    }

    @Test
    void checkGoesByTheDeclaredColumns() {
        story.python("gold.py", "inputs: [{bronze.t: [v]}]; columns: {total: long}", PASS)
                .model("gold.after", "", "select totl from gold.py");
        assertThat(story.varve().check(List.of()).toString())
                .contains("totl", "Only the declared and the stored columns of gold.py");
        story.python("gold.py", "inputs: [{bronze.t: [w]}]", PASS);
        assertThat(story.varve().check(List.of()).toString())
                .contains("of bronze.t", "\"w\"")
                .doesNotContain("totl");
    }

    @Test
    void aModuleUnderModelsIsNoTableAndItsEditIsNoticed() {
        story.write("models/gold/util.py", "import rules");
        story.write("rules.py", "x = 1");
        story.python("gold.py", "inputs: bronze.t", "from . import util\n" + PASS);
        assertThat(story.varve().tables()).containsExactly("bronze.t", "gold.py");
        String before = story.varve().projectFingerprint();
        story.write("rules.py", "x = 2");
        assertThat(story.varve().projectFingerprint()).isNotEqualTo(before);
    }
}
