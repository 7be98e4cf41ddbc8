package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Confluent's registry as far as a reader meets it, with the contexts and the schemas that Apicurio's does not take. */
final class RegistryStandIn implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<ObjectNode> schemas = new CopyOnWriteArrayList<>();

    RegistryStandIn() throws IOException {
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private static String contextOf(String subject) {
        return subject.replaceFirst("^(:\\.[^:]*:)?.*", "$1");
    }

    /** Returns its id, which counts within its context. Each import is the subject of the same name. */
    int register(String subject, String type, String text, String... imports) {
        int id = 1
                + (int) schemas.stream()
                        .filter(other ->
                                contextOf(other.path("subject").asText()).equals(contextOf(subject)))
                        .count();
        ObjectNode schema = Json.object()
                .put("subject", subject)
                .put("id", id)
                .put("schemaType", type)
                .put("schema", text);
        Stream.of(imports)
                .forEach(name -> schema.withArrayProperty("references")
                        .addObject()
                        .put("name", name)
                        .put("subject", name)
                        .put("version", 1));
        schemas.add(schema);
        return id;
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String subject = path.startsWith("/subjects/")
                ? path.replaceAll("^/subjects/|/versions/1$", "")
                : String.valueOf(exchange.getRequestURI().getQuery()).replace("subject=", "");
        Predicate<ObjectNode> hasId = schema -> path.equals("/schemas/ids/" + schema.path("id"));
        // An id is sought under the subject in every context, and then in the default one.
        Optional<ObjectNode> found = path.startsWith("/subjects/")
                ? schemas.stream()
                        .filter(schema -> schema.path("subject").asText().equals(subject))
                        .findFirst()
                : schemas.stream()
                        .filter(hasId)
                        .filter(schema -> schema.path("subject").asText().matches("(:.*:)?" + Pattern.quote(subject)))
                        .findFirst()
                        .or(() -> schemas.stream()
                                .filter(hasId)
                                .filter(schema -> contextOf(
                                                schema.path("subject").asText())
                                        .isEmpty())
                                .findFirst());
        byte[] body = found.orElse(Json.object()).toString().getBytes(UTF_8);
        exchange.sendResponseHeaders(found.isPresent() ? 200 : 404, body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
