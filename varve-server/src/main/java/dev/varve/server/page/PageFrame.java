package dev.varve.server.page;

import dev.varve.server.job.Alert;
import dev.varve.server.view.Display;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * What surrounds every page.
 *
 * @param environment the one that is served; empty for production
 * @param error what is wrong with the project's files
 * @param alerts those that could not be delivered
 * @param formKey for each form to send back
 */
public record PageFrame(
        String project,
        Optional<String> environment,
        ZoneId zone,
        Instant now,
        Optional<String> error,
        List<Alert> alerts,
        String formKey) {
    public String time(Instant time) {
        return Display.time(time, zone);
    }
}
