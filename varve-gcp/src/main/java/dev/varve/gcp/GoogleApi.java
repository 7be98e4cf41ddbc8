package dev.varve.gcp;

import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponseException;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.EnvironmentVariables;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** What BigQuery and Cloud Storage share: credentials, and retries after transient errors. */
final class GoogleApi {
    static final int NOT_FOUND = 404;
    static final int CONFLICT = 409;
    private static final Set<Integer> PASSING_STATUS = Set.of(408, 429, 500, 502, 503, 504);
    private static final Set<String> PASSING_REASONS = Set.of(
            "rateLimitExceeded",
            "backendError",
            "internalError",
            "jobBackendError",
            "jobInternalError",
            "jobRateLimitExceeded");
    private static final int ATTEMPTS = 7;
    private static final long FIRST_PAUSE_MILLISECONDS = 250;
    private static final int PATIENCE_MILLISECONDS = 120_000;

    /** A job that has ended with an error. */
    static final class JobFailed extends IOException {
        private final String reason;

        JobFailed(String reason, String message) {
            super(message + " (" + reason + ")");
            this.reason = reason;
        }
    }

    interface Call<T> {
        T make() throws IOException;
    }

    private GoogleApi() {}

    /** Authenticates requests with a token from the environment, or else with the application default credentials. */
    static HttpRequestInitializer caller(EnvironmentVariables variables) {
        try {
            Optional<String> token = variables.first("GOOGLE_OAUTH_ACCESS_TOKEN");
            HttpCredentialsAdapter credentials = new HttpCredentialsAdapter(
                    token.isPresent()
                            ? GoogleCredentials.create(
                                    new AccessToken(token.get().strip(), null))
                            : GoogleCredentials.getApplicationDefault()
                                    .createScoped("https://www.googleapis.com/auth/cloud-platform"));
            return request -> {
                credentials.initialize(request);
                request.setReadTimeout(PATIENCE_MILLISECONDS);
                if (token.isPresent()) {
                    // Such a token cannot be refreshed, so its refusal stands.
                    request.setUnsuccessfulResponseHandler(null);
                }
            };
        } catch (IOException e) {
            throw new Failure(
                    "There are no credentials for Google Cloud. Use gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS.");
        }
    }

    static <T> Optional<T> unless(int status, Call<T> call) throws IOException {
        try {
            return Optional.of(call.make());
        } catch (HttpResponseException e) {
            if (e.getStatusCode() == status) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Retries a call after transient errors. Each pause is about twice the last, for some 15 seconds in all.
     *
     * @param action completes "Cannot …"
     */
    static <T> T retrying(String action, Call<T> call) {
        for (int attempt = 1; ; attempt++) {
            try {
                return call.make();
            } catch (IOException e) {
                if (attempt == ATTEMPTS || !mayPass(e)) {
                    throw new Failure(
                            "Cannot %s: %s.".formatted(action, explain(e).replaceFirst("\\.$", "")), e);
                }
                long pause = FIRST_PAUSE_MILLISECONDS << (attempt - 1);
                pause(pause + ThreadLocalRandom.current().nextLong(pause / 2));
            }
        }
    }

    static void pause(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Stopped while waiting for Google Cloud.", e);
        }
    }

    private static boolean mayPass(IOException problem) {
        if (problem instanceof JobFailed job) {
            return PASSING_REASONS.contains(job.reason);
        }
        return !(problem instanceof HttpResponseException answer)
                || PASSING_STATUS.contains(answer.getStatusCode())
                || reasons(answer).anyMatch(PASSING_REASONS::contains);
    }

    private static Optional<GoogleJsonError> details(IOException problem) {
        return problem instanceof GoogleJsonResponseException json
                ? Optional.ofNullable(json.getDetails())
                : Optional.empty();
    }

    private static Stream<String> reasons(IOException problem) {
        return details(problem).map(GoogleJsonError::getErrors).orElse(List.of()).stream()
                .map(error -> String.valueOf(error.getReason()));
    }

    private static String explain(IOException problem) {
        return problem instanceof HttpResponseException answer
                ? details(answer).map(GoogleJsonError::getMessage).orElse("the service refused") + " ("
                        + reasons(answer).findFirst().orElse("status " + answer.getStatusCode()) + ")"
                : Failure.messageOf(problem);
    }
}
