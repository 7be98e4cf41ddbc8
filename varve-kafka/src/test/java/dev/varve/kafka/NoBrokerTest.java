package dev.varve.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NoBrokerTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aBrokerThatDoesNotAnswerFailsItsSourceAndIsNamed() {
        story.source(
                "t",
                "kafka: {servers: '127.0.0.1:%d', topic: x, config: {default.api.timeout.ms: 500}}, delivery: events, event_time: ts"
                        .formatted(Servers.freePort()));
        assertThat(story.failure()).contains("bronze.t", "no broker at 127.0.0.1");
    }
}
