package dev.varve.server.job;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Calls a job's address. The address is often a secret itself, so no message shows it. */
final class Webhook {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .connectTimeout(PATIENCE)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private Webhook() {}

    /** Posts the body, and gives what went wrong, if anything did. */
    static CompletableFuture<Optional<String>> send(URI address, JsonNode body) {
        HttpRequest request = HttpRequest.newBuilder(address)
                .timeout(PATIENCE)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                .build();
        return CLIENT.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                .thenApply(answer ->
                        Optional.of("it answered " + answer.statusCode()).filter(any -> answer.statusCode() / 100 != 2))
                .orTimeout(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(problem -> Optional.of("it did not answer"));
    }
}
