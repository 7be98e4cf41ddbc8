package dev.varve.project;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Locale;

/** The shape of what is sent to a job's {@code on_failure}. */
public enum AlertFormat {
    JSON,
    SLACK,
    TEAMS,
    GOOGLE_CHAT;

    /** Returns the one that the service at an address takes. Slack's workflows, unlike its webhooks, pick their variables from any JSON. */
    static AlertFormat of(URI address) {
        String host = requireNonNullElse(address.getHost(), "").toLowerCase(Locale.ROOT);
        if (host.matches("hooks\\.slack(-gov)?\\.com")
                && requireNonNullElse(address.getPath(), "").startsWith("/services/")) {
            return SLACK;
        }
        if (host.matches(".*\\.(logic\\.azure\\.(com|us)|api\\.powerplatform\\.com|webhook\\.office\\.com)")) {
            return TEAMS;
        }
        return host.equals("chat.googleapis.com") ? GOOGLE_CHAT : JSON;
    }
}
