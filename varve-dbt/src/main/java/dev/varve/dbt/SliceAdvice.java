package dev.varve.dbt;

import java.util.List;
import java.util.Optional;

/** Says which tables would gain from slices, as far as dbt's settings tell. */
final class SliceAdvice {
    private SliceAdvice() {}

    static String kindFor(Node incremental) {
        String strategy = incremental.config("incremental_strategy").asText("");
        if (strategy.matches("microbatch|insert_overwrite|replace_where")
                || Node.isSet(incremental.config("event_time"))) {
            return "interval";
        }
        List<String> key = Node.texts(incremental.config("unique_key"));
        if (strategy.equals("append") || key.isEmpty()) {
            return "append";
        }
        return key.stream().anyMatch(column -> column.matches("(?i)(.*_)?(date|day|on|hour|month)|date_.*"))
                ? "interval"
                : "merge";
    }

    static Optional<String> on(Table table) {
        Node node = table.node;
        String time = node.config("event_time").asText("");
        if (node.is("source") && !node.meta("varve").has("delivery")) {
            String loaded = node.text("loaded_at_field");
            if (!time.isEmpty()) {
                return Optional.of(
                        "Set delivery: events and event_time: %s, so that a late event rebuilds only its day."
                                .formatted(time));
            }
            return loaded.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            "Load only what is new, with delivery: delta and a key, and for a database watermark: {column: %s}."
                                    .formatted(loaded));
        }
        if (node.meta("varve").has("kind")
                || table.keepsDays
                || !node.is("model")
                || !(node.materialized().equals("incremental") || !time.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(
                switch (kindFor(node)) {
                    case "interval" ->
                        "Set delivery: events on its source, and kind: interval on it and on each stored model between. Each day is then built from its own events, and checked by itself.";
                    case "merge" ->
                        "Set kind: merge and key: %s, and delivery: delta on its source. Only the changed keys are then computed."
                                .formatted(Node.texts(node.config("unique_key")));
                    default -> "Set kind: append, and give its source dated deliveries. Each is then computed once.";
                });
    }
}
