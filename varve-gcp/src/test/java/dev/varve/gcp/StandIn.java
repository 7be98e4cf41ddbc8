package dev.varve.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A Google service on loopback, after its REST reference. It is no proof of what the service itself does. */
abstract class StandIn implements AutoCloseable {
    static final String TOKEN = "loopback-token";
    private final HttpServer server;

    /** The next so many requests that match are refused with this status and reason. */
    final Map<String, Deque<Rejection>> troubles = new ConcurrentHashMap<>();

    static final class Rejection extends RuntimeException {
        final int status;
        final String reason;

        Rejection(int status, String reason, String message) {
            super(message);
            this.status = status;
            this.reason = reason;
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Request(String line, Map<String, String> query, byte[] body, HttpExchange exchange) {
        JsonNode json() {
            return Json.parse(new String(body, UTF_8));
        }

        /** The groups of the pattern, decoded, if the method and the path match it. */
        Optional<List<String>> is(String pattern) {
            return Optional.of(Pattern.compile(pattern).matcher(line))
                    .filter(Matcher::matches)
                    .map(found -> IntStream.rangeClosed(1, found.groupCount())
                            .mapToObj(i ->
                                    URI.create("/" + found.group(i)).getPath().substring(1))
                            .toList());
        }
    }

    StandIn() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::handle);
        server.start();
    }

    /** JSON, bytes, or null for no content. */
    abstract Object answer(Request request) throws IOException;

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void refuse(String pattern, Rejection... refusals) {
        troubles.put(pattern, new ArrayDeque<>(List.of(refusals)));
    }

    static void require(boolean holds, int status, String reason, String message) {
        if (!holds) {
            throw new Rejection(status, reason, message);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        InputStream sent = exchange.getRequestBody();
        Request request = new Request(
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath(),
                Stream.ofNullable(exchange.getRequestURI().getRawQuery())
                        .flatMap(query -> Stream.of(query.split("&", -1)))
                        .map(pair -> pair.split("=", 2))
                        .collect(toMap(
                                pair -> pair[0], pair -> URLDecoder.decode(pair.length == 1 ? "" : pair[1], UTF_8))),
                ("gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"))
                                ? new GZIPInputStream(sent)
                                : sent)
                        .readAllBytes(),
                exchange);
        int status = 200;
        Object answer;
        try {
            require(
                    ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization")),
                    401,
                    "authError",
                    "Invalid Credentials");
            troubles.forEach((pattern, refusals) -> {
                if (request.is(pattern).isPresent() && !refusals.isEmpty()) {
                    throw refusals.remove();
                }
            });
            answer = answer(request);
        } catch (Rejection e) {
            status = e.status;
            ObjectNode error = Json.object();
            error.putObject("error")
                    .put("code", status)
                    .put("message", e.getMessage())
                    .putArray("errors")
                    .addObject()
                    .put("reason", e.reason);
            answer = error;
        }
        byte[] bytes = answer instanceof byte[] raw
                ? raw
                : Objects.toString(answer, "").getBytes(UTF_8);
        exchange.getResponseHeaders()
                .set(
                        "Content-Type",
                        answer instanceof byte[] ? "application/octet-stream" : "application/json; charset=UTF-8");
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
