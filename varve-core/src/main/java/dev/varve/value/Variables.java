package dev.varve.value;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The environment, in which an empty variable is none. */
public record Variables(Map<String, String> environment) {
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
                        throw new Mistake(
                                name + " must be a whole number above zero, and is " + Words.quote(text) + ".");
                    }
                    return Long.valueOf(text);
                })
                .orElse(fallback);
    }
}
