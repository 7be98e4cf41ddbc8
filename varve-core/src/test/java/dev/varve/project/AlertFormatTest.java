package dev.varve.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlertFormatTest {
    @ParameterizedTest
    @CsvSource({
        "https://hooks.slack.com/services/T/B/x, SLACK",
        "https://hooks.slack.com/triggers/T/x, JSON",
        "https://prod-01.westeurope.logic.azure.com:443/workflows/x, TEAMS",
        "https://a.b.environment.api.powerplatform.com/powerautomate/x, TEAMS",
        "https://chat.googleapis.com/v1/spaces/x, GOOGLE_CHAT",
        "https://example.test/chat.googleapis.com, JSON"
    })
    void itFollowsFromTheAddress(URI address, AlertFormat format) {
        assertThat(AlertFormat.of(address)).isEqualTo(format);
    }
}
