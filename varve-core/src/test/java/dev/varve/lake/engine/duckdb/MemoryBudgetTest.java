package dev.varve.lake.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryBudgetTest {
    @ParameterizedTest
    @CsvSource({"2, 2", "4, 8", "24, 2", "512, 64"})
    void javaAndAllDatabasesTakeFourFifthsAtMost(long gibibytes, int cores) {
        long machine = gibibytes << 30;
        MemoryBudget budget = new MemoryBudget(machine, machine / 4, cores);

        assertThat(List.of(budget.alone(), budget.besideQueries() + 2L * cores * budget.ofAQuery()))
                .allSatisfy(
                        databases -> assertThat(databases + machine / 4).isBetween(machine * 7 / 10, machine * 4 / 5));
    }

    @Test
    void theEngineKeepsToItsShareAndSpillsIntoTmpdir(@TempDir Path folder) {
        try (Story story = new Story(Map.of("TMPDIR", folder.toString()))) {
            assertThat(story.rows("select current_setting('temp_directory')").get(0))
                    .startsWith(folder.toString());
            assertThat(story.rows("select current_setting('memory_limit') = format_bytes(%s)"
                            .formatted(MemoryBudget.ofThisMachine().alone())))
                    .containsExactly("true");
        }
    }
}
