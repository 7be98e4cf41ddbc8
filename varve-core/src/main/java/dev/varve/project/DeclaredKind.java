package dev.varve.project;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.stream.Stream;

/** The values of a model's {@code kind}, each with the settings that it takes. What a kind does is in its class in the package {@code model}. */
@SuppressWarnings("ImmutableEnumChecker")
public enum DeclaredKind {
    SNAPSHOT("grain", "freeze_after", "keep", "sparse"),
    INTERVAL("grain", "freeze_after", "keep", "sparse", "time_column"),
    APPEND("grain", "freeze_after", "keep", "follows"),
    TABLE,
    MERGE("order_by", "delete_when", "partition_by", "watermark", "follows"),
    SCD2("grain", "freeze_after", "sparse", "history"),
    VIEW;

    private static final Set<String> OF_ALL = Set.of("kind", "engine", "description", "was", "tags", "owner");
    private static final Set<String> OF_STORED =
            Set.of("key", "expect", "cluster_by", "change_feed", "read", "optional", "start", "columns");

    private final Set<String> own;

    DeclaredKind(String... own) {
        this.own = Set.of(own);
    }

    /** Every setting that some kind takes. */
    static Set<String> settings() {
        return Stream.concat(Stream.of(OF_ALL, OF_STORED), Stream.of(values()).map(kind -> kind.own))
                .flatMap(Set::stream)
                .collect(toSet());
    }

    boolean takes(String setting) {
        return OF_ALL.contains(setting) || (this != VIEW && OF_STORED.contains(setting)) || own.contains(setting);
    }

    boolean needsKey() {
        return this == MERGE || this == SCD2;
    }

    /** Returns whether its table has the column {@code _slice}. */
    boolean storesSlices() {
        return takes("grain") && this != SCD2;
    }
}
