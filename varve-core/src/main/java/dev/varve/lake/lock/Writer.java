package dev.varve.lake.lock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * A command that writes to the lake, or waits to.
 *
 * @param purpose such as {@code varve run}
 * @param aliveUntil when it counts as dead, unless it is heard of again
 * @param waitsFor the locks that it waits for
 */
public record Writer(
        String id,
        String purpose,
        String user,
        String host,
        long process,
        Instant since,
        Access access,
        Optional<Duration> term,
        Optional<Instant> aliveUntil,
        List<String> waitsFor) {

    public enum Access {
        /** It works beside others, and locks each table that it writes. */
        SHARED,
        /** It needs a still lake. */
        ALONE
    }

    private static final String HOST = nameOfThisHost();

    static Writer ofThisProcess(String purpose, Access access, Optional<Duration> term) {
        return new Writer(
                Digest.randomId(),
                purpose,
                System.getProperty("user.name", "someone"),
                HOST,
                ProcessHandle.current().pid(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                access,
                term,
                Optional.empty(),
                List.of());
    }

    /** Java itself would ask a name server, which can take seconds. */
    private static String nameOfThisHost() {
        try {
            Path ofLinux = Path.of("/proc/sys/kernel/hostname");
            return Files.exists(ofLinux)
                    ? Files.readString(ofLinux).strip()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            return "an unknown host";
        }
    }

    Writer heardOf(Instant now, List<String> locks) {
        return new Writer(id, purpose, user, host, process, since, access, term, term.map(now::plus), locks);
    }

    static Writer of(JsonNode json) {
        return new Writer(
                json.path("id").asText(),
                json.path("purpose").asText(),
                json.path("user").asText(),
                json.path("host").asText(),
                json.path("process").asLong(),
                Instant.parse(json.path("since").asText()),
                json.path("alone").asBoolean() ? Access.ALONE : Access.SHARED,
                Json.optional(json, "term", Duration::parse),
                Json.optional(json, "aliveUntil", Instant::parse),
                Json.list(json.path("waitsFor"), JsonNode::asText));
    }

    JsonNode json() {
        ObjectNode json = Json.object()
                .put("id", id)
                .put("purpose", purpose)
                .put("user", user)
                .put("host", host)
                .put("process", process)
                .put("since", since.toString())
                .put("alone", access == Access.ALONE);
        term.ifPresent(length -> json.put("term", length.toString()));
        aliveUntil.ifPresent(time -> json.put("aliveUntil", time.toString()));
        waitsFor.forEach(json.putArray("waitsFor")::add);
        return json;
    }

    /** Such as {@code varve run (user etl, host db1, process 4711)}. */
    public String describe() {
        return "%s (user %s, host %s, process %s)"
                .formatted(purpose.isEmpty() ? "a command" : purpose, user, host, process);
    }
}
