package dev.varve.server.page;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/**
 * What surrounds every page.
 *
 * @param error what is wrong with the project's files
 * @param formKey for each form to send back
 */
public record PageFrame(String project, ZoneId zone, Instant now, Optional<String> error, String formKey) {}
