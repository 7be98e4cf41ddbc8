package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The ways of writing that all texts of a column in {@code order_by} have in common. See {@link TextOrder}. */
final class OrderEvidence implements Serializable {
    private final boolean isSettled;

    /** For each way, how many values are not written so. */
    private final Map<String, Long> misfits = new LinkedHashMap<>();

    private final Map<String, Pattern> patterns = new HashMap<>();
    private final List<String> examples = new ArrayList<>();

    OrderEvidence(List<String> settled) {
        this.isSettled = !settled.isEmpty();
        settled.forEach(spelling -> misfits.put(spelling, 0L));
    }

    private boolean fits(String text, String spelling) {
        return patterns.computeIfAbsent(spelling, Pattern::compile)
                .matcher(text)
                .matches();
    }

    void observe(String text) {
        if (examples.isEmpty()) {
            examples.add(text);
            TextOrder.spellingsOf(text).stream()
                    .filter(any -> !isSettled)
                    .forEach(spelling -> misfits.put(spelling, 0L));
        }
        misfits.replaceAll((spelling, count) -> fits(text, spelling) ? count : count + 1);
        if (examples.size() == 1 && !misfits.containsValue(0L)) {
            examples.add(text);
        }
    }

    void absorb(OrderEvidence other) {
        if (examples.isEmpty()) {
            misfits.putAll(other.misfits);
            examples.addAll(other.examples);
        } else if (!other.examples.isEmpty()) {
            misfits.replaceAll((spelling, count) -> count + other.misfits.getOrDefault(spelling, 1L));
            if (examples.size() == 1 && !misfits.containsValue(0L)) {
                examples.add(other.examples.get(other.examples.size() - 1));
            }
        }
    }

    /** Keeps the ways that all values have. Where there is none, a settled column keeps the one that most have, and the others are bad rows. */
    void decide(ColumnPath path) {
        if (misfits.containsValue(0L)) {
            misfits.values().removeIf(count -> count > 0);
        } else if (isSettled) {
            misfits.keySet()
                    .retainAll(Set.of(Collections.min(misfits.entrySet(), Map.Entry.comparingByValue())
                            .getKey()));
        } else if (!examples.isEmpty()) {
            throw new AmbiguousFormat(path.column(), Optional.empty(), TextOrder.refusal(path.column(), examples));
        }
    }

    List<String> spellings() {
        return List.copyOf(misfits.keySet());
    }

    /** @throws BadRow unless the text is written in all the ways that were decided */
    void require(String text, ColumnPath path) {
        if (misfits.isEmpty() || !misfits.keySet().stream().allMatch(spelling -> fits(text, spelling))) {
            throw new BadRow(
                    "%s in %s is not written as its other values are, so order_by cannot place it."
                            .formatted(Words.quote(text), path),
                    "Correct the file, declare the column's type, or ");
        }
    }
}
