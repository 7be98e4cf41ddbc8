package dev.varve.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.text.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tells an address of a job's failure. The address is often a secret itself, so no message shows it. */
final class Webhook {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final int ATTEMPTS = 3;
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .connectTimeout(PATIENCE)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private Webhook() {}

    /** The body is the run's report, with what says whose it is, and a {@code text} that chat services show. It returns at once. */
    static void send(URI address, String job, RunRecord run, Consumer<String> log) {
        ObjectNode body =
                run.json().path("report").isObject() ? run.json().path("report").deepCopy() : Json.object();
        body.put("id", run.id())
                .put("job", job)
                .put("text", "Varve: the job %s failed (%s).".formatted(job, run.summary()))
                .set("error", run.json().get("error"));
        attempt(
                HttpRequest.newBuilder(address)
                        .timeout(PATIENCE)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                        .build(),
                1,
                reason -> log.accept("The on_failure address of %s was not told: %s.".formatted(job, reason)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static void attempt(HttpRequest request, int number, Consumer<String> giveUp) {
        CLIENT.sendAsync(request, HttpResponse.BodyHandlers.discarding()).whenComplete((answer, problem) -> {
            if (answer != null && answer.statusCode() / 100 == 2) {
                return;
            }
            if (number == ATTEMPTS) {
                giveUp.accept(answer == null ? "it did not answer" : "it answered " + answer.statusCode());
            } else {
                CompletableFuture.delayedExecutor(1L << number, TimeUnit.SECONDS)
                        .execute(() -> attempt(request, number + 1, giveUp));
            }
        });
    }
}
