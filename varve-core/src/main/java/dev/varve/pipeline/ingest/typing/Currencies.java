package dev.varve.pipeline.ingest.typing;

import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** The currency that the amounts of one column name. It is lost when they become numbers, so there may be only one. */
final class Currencies implements Serializable {
    private final Set<String> named = new LinkedHashSet<>();

    Currencies(Optional<String> settled) {
        settled.ifPresent(named::add);
    }

    void observe(String currency) {
        if (named.size() < 2) {
            named.add(currency);
        }
    }

    void absorb(Currencies other) {
        other.named.forEach(this::observe);
    }

    void decide(ColumnPath path) {
        if (named.size() > 1) {
            throw new AmbiguousFormat(
                    path.column(),
                    Optional.empty(),
                    "%s has amounts in %s, which would be added up as one. Correct the file, or declare the column with type: string, and part them in a model."
                            .formatted(path, String.join(" and in ", named)));
        }
    }

    Optional<String> only() {
        return named.stream().findFirst();
    }
}
