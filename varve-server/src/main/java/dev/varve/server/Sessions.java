package dev.varve.server;

import dev.varve.shared.text.Digest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** The browsers that are signed in. Sessions are kept in memory alone, so a restart ends them all. Safe for use by several threads. */
final class Sessions {
    private static final int MOST = 1_000;

    private final Clock clock;
    private final Duration length;

    /** When each ends, by the hash of its cookie, oldest first. */
    private final Map<String, Instant> ends = new LinkedHashMap<>();

    Sessions(Clock clock, Duration length) {
        this.clock = clock;
        this.length = length;
    }

    Duration length() {
        return length;
    }

    /** Returns the new session's cookie. */
    synchronized String begin() {
        String cookie = Secret.random();
        ends.put(Digest.of(cookie), clock.instant().plus(length));
        if (ends.size() > MOST) {
            ends.remove(ends.keySet().iterator().next());
        }
        return cookie;
    }

    synchronized boolean has(String cookie) {
        return ends.getOrDefault(Digest.of(cookie), Instant.MIN).isAfter(clock.instant());
    }

    synchronized void end(String cookie) {
        ends.remove(Digest.of(cookie));
    }
}
