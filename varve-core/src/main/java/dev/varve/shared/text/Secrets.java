package dev.varve.shared.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLEncoder;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The secrets among some settings, which a client's messages may repeat. */
public final class Secrets {
    private static final Pattern SETTING = Pattern.compile("(?i).*(pass|pwd|secret|token|jaas|key|credential|url).*");
    private static final Pattern VARIABLE = Pattern.compile(
            "(?i).*(pass|_pwd|secret|token|(api|access|private|account|license)_?key|auth(?!or|_sock)).*");

    /** A value within a URL or a JAAS line. */
    private static final Pattern PART =
            Pattern.compile("(?i)(?:pass\\w*|pwd|secret|token|key)\\s*=\\s*\"?([^&;\"]+)|://[^:/@]*:([^@]+)@");

    /** A shorter value of a variable is more likely a flag or a number. */
    private static final int SHORTEST = 6;

    private final Map<String, String> namesByValue =
            new TreeMap<>(Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    private Secrets() {}

    public static Secrets ofSettings(Map<String, String> settings) {
        Secrets secrets = new Secrets();
        settings.forEach((name, value) -> {
            if (SETTING.matcher(name).matches()) {
                Stream.concat(Stream.of(value), parts(value))
                        .filter(secret -> !secret.isBlank())
                        .forEach(secret -> secrets.namesByValue.put(secret, name));
            }
        });
        return secrets;
    }

    public static Secrets ofEnvironment(Map<String, String> variables) {
        Secrets secrets = new Secrets();
        variables.forEach((name, value) -> (VARIABLE.matcher(name).matches() ? Stream.of(value) : parts(value))
                .filter(secret -> secret.strip().length() >= SHORTEST)
                .flatMap(secret -> spellings(secret.strip()))
                .forEach(secret -> secrets.namesByValue.put(secret, name)));
        return secrets;
    }

    /** Libraries differ in what they encode within an address. */
    private static Stream<String> spellings(String secret) {
        String encoded = URLEncoder.encode(secret, UTF_8).replace("%7E", "~").replace("*", "%2A");
        return Stream.of(encoded, encoded.replace("+", "%20"))
                .flatMap(each -> Stream.of(secret, each, each.replace("%2F", "/")));
    }

    private static Stream<String> parts(String value) {
        return PART.matcher(value).results().map(part -> requireNonNullElse(part.group(1), part.group(2)));
    }

    public String scrub(String message) {
        return namesByValue.keySet().stream().reduce(message, (rest, secret) -> rest.replace(secret, "…"));
    }

    /** Returns the name of a setting whose secret is in the text. */
    public Optional<String> foundIn(String text) {
        return namesByValue.entrySet().stream()
                .filter(secret -> text.contains(secret.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
