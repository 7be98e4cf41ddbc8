package dev.varve.kafka;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Lets Kafka's client log in by OAUTHBEARER with the settings in the project alone. */
final class OAuthLogin {
    private static final String TOKEN_ADDRESS = "sasl.oauthbearer.token.endpoint.url";
    private static final String ALLOWED_ADDRESSES = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String ALLOWED_FILES = "org.apache.kafka.sasl.oauthbearer.allowed.files";

    /** A list that was given to Java is the operator's limit on what projects may name, and stays as it is. */
    private static final Set<String> SET_BY_THE_OPERATOR = Stream.of(ALLOWED_ADDRESSES, ALLOWED_FILES)
            .filter(list -> System.getProperty(list) != null)
            .collect(toSet());

    private OAuthLogin() {}

    /** Kafka uses no address or file for a token unless a system property lists it, and makes up an unsigned token unless it is given a handler. */
    static void prepare(Map<String, Object> settings) {
        Object address = settings.get(TOKEN_ADDRESS);
        if (address != null) {
            allow(ALLOWED_ADDRESSES, address);
            settings.putIfAbsent(
                    "sasl.login.callback.handler.class",
                    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler");
            settings.putIfAbsent(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;");
        }
        settings.forEach((name, value) -> {
            if (name.matches("sasl\\.oauthbearer\\..*\\.file")) {
                allow(ALLOWED_FILES, value);
            }
        });
    }

    private static void allow(String list, Object entry) {
        if (!SET_BY_THE_OPERATOR.contains(list)) {
            System.getProperties()
                    .merge(
                            list,
                            entry.toString(),
                            (known, any) ->
                                    List.of(known.toString().split(",", -1)).contains(entry.toString())
                                            ? known
                                            : known + "," + entry);
        }
    }
}
