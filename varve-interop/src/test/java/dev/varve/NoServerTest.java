package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The S3 and Hive parts, against a port on which nothing listens. */
class NoServerTest {
    private final int port = Servers.freePort();

    @Test
    void aStoreThatDoesNotAnswerIsAnErrorAndNotAnEmptyLake(@TempDir Path cache) {
        try (Story story = new Story(Map.of(
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + port,
                "AWS_ACCESS_KEY_ID",
                "a",
                "AWS_SECRET_ACCESS_KEY",
                "b",
                "VARVE_CACHE",
                cache.toString()))) {
            story.set("lake", "s3://bucket/lake");
            assertThatThrownBy(story.varve()::tables)
                    .isInstanceOf(VarveException.class)
                    .hasMessageContainingAll("Cannot list s3://bucket/lake", "Check the connection");
        }
    }

    @Test
    void aMetastoreThatDoesNotAnswerHoldsUpNoTable() {
        try (Story story = new Story().hr().set("metastore", "{uri: 'thrift://127.0.0.1:" + port + "'}")) {
            assertThat(story.warnings()).contains("Cannot reach the metastore");
            assertThat(story.staff(Story.D25)).hasSize(3);
        }
    }
}
