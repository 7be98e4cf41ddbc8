package dev.varve.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.Story;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoDatabaseTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource({"postgresql,refused", "unknown,no driver takes its url"})
    void aDatabaseThatCannotBeReachedFailsItsSourceWithoutShowingThePassword(String driver, String cause) {
        story.source(
                "t",
                "jdbc: {url: 'jdbc:%s://127.0.0.1:%d/shop?password=hunter2', table: orders}"
                        .formatted(driver, Servers.freePort()));
        assertThat(story.failure()).contains("bronze.t", cause).doesNotContain("hunter2");
    }
}
