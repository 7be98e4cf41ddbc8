package dev.varve.command.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetentionTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aRetentionThatCannotBeReadStopsTheVacuum() throws IOException {
        story.set("lake", "lake").rows("create table t as select 1 as a");
        story.rows("alter table t set tblproperties ('delta.logRetentionDuration' = 'interval 4 weeks 2 days')");
        story.rows("update t set a = 2");
        for (Path commit : story.files("lake", "json")) {
            Files.writeString(commit, Files.readString(commit).replace("interval 4 weeks 2 days", "a while"));
        }

        try (Varve again = Varve.open(story.root())) {
            assertThatThrownBy(() -> again.upkeep().vacuum("t", Duration.ZERO, Upkeep.Mode.CARRY_OUT))
                    .hasMessageContaining("a while");
        }
        assertThat(story.files("lake", "parquet")).hasSize(2);
    }
}
