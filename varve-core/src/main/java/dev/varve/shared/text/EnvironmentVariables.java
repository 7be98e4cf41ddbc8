package dev.varve.shared.text;

import dev.varve.shared.error.UserError;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The environment variables. One that is empty counts as not set. */
public record EnvironmentVariables(Map<String, String> environment) {
    public Optional<String> first(String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    public long number(String name, long fallback) {
        return first(name)
                .map(text -> {
                    if (!text.matches("[1-9]\\d{0,8}")) {
                        throw new UserError(
                                name + " must be a whole number above zero, and is " + Words.quote(text) + ".");
                    }
                    return Long.valueOf(text);
                })
                .orElse(fallback);
    }
}
