package dev.varve.kafka.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.project.Feed;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads schemas through Confluent's REST interface, which other registries offer too. */
final class RegistryClient {
    private static final int MOST_REFERENCES = 500;

    /** A subject outside the default context begins with its own, as in {@code :.finance:orders-value}. */
    private static final Pattern CONTEXT = Pattern.compile(":\\.[^:]*:");

    private final String url;
    private final Optional<String> authorization;
    private final Duration patience;
    private final HttpClient http;

    /**
     * @param type {@code AVRO}, {@code JSON} or {@code PROTOBUF}
     * @param references the texts that it needs, by name, each after those that it needs itself
     */
    record Registered(String type, String text, Map<String, String> references) {}

    RegistryClient(Map<String, String> settings, Duration patience) {
        this.url = requireNonNull(settings.get(Feed.REGISTRY + Feed.URL)).replaceFirst("/+$", "");
        this.authorization = Optional.ofNullable(settings.get(Feed.REGISTRY + "user"))
                .map(user -> "Basic "
                        + Base64.getEncoder()
                                .encodeToString(
                                        (user + ":" + settings.get(Feed.REGISTRY + "password")).getBytes(UTF_8)));
        this.patience = patience;
        this.http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(patience)
                .build();
    }

    /**
     * Returns empty if the registry does not know the id.
     *
     * @param subject by which the registry finds the context, since each context has its own ids
     */
    Optional<Registered> schema(int id, String subject) {
        return get("/schemas/ids/%s?subject=%s".formatted(id, encoded(subject))).map(schema -> {
            Map<String, String> references = new LinkedHashMap<>();
            addReferences(schema, references, new HashSet<>());
            return new Registered(
                    schema.path("schemaType").asText("AVRO"),
                    schema.path("schema").asText(),
                    references);
        });
    }

    private static String encoded(String subject) {
        return URLEncoder.encode(subject, UTF_8).replace("+", "%20");
    }

    /** A reference that names no context is in that of the schema which has it. */
    private static String qualified(String subject, JsonNode referring) {
        Matcher context = CONTEXT.matcher(referring.path("subject").asText());
        return context.lookingAt() && !CONTEXT.matcher(subject).lookingAt() ? context.group() + subject : subject;
    }

    private void addReferences(JsonNode schema, Map<String, String> texts, Set<String> asked) {
        for (JsonNode reference : schema.path("references")) {
            String name = reference.path("name").asText();
            String subject = qualified(reference.path("subject").asText(), schema);
            if (asked.add(name)) {
                if (asked.size() > MOST_REFERENCES) {
                    throw new Failure("a schema refers to more than " + MOST_REFERENCES + " others.");
                }
                JsonNode referred = get("/subjects/%s/versions/%s?deleted=true"
                                .formatted(
                                        encoded(subject),
                                        reference.path("version").asInt()))
                        .orElseThrow(() -> new Failure(
                                "the schema registry does not have the subject %s, which a schema refers to."
                                        .formatted(Words.quote(subject))));
                addReferences(referred, texts, asked);
                texts.put(name, referred.path("schema").asText());
            }
        }
    }

    private Optional<JsonNode> get(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(patience)
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        authorization.ifPresent(login -> request.header("Authorization", login));
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
            int status = response.statusCode();
            if (status == 404) {
                return Optional.empty();
            }
            if (status != 200) {
                throw new Failure("the schema registry answered with status %s. Check %s under registry."
                        .formatted(
                                status,
                                status == 401 || status == 403 ? "user and password" : "that it is up, and its url"));
            }
            JsonNode schema = new ObjectMapper().readTree(response.body());
            if (!schema.path("schema").isTextual()) {
                throw notARegistry();
            }
            return Optional.of(schema);
        } catch (JsonProcessingException e) {
            throw notARegistry();
        } catch (IOException e) {
            throw new Failure(
                    "the schema registry did not answer (%s). Check that it is up, and its url under registry."
                            .formatted(requireNonNullElse(e.getMessage(), "no connection")),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("it was interrupted while it asked the schema registry.", e);
        }
    }

    private static Failure notARegistry() {
        return new Failure("what answers at the url under registry is no schema registry.");
    }
}
