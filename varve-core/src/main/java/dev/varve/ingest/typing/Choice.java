package dev.varve.ingest.typing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.value.Words;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The evidence for one of two ways to read a column: which mark is the decimal one, or whether the day comes first. */
final class Choice<E extends Enum<E>> {
    /** For each value that goes against the earlier deliveries, how many that could go either way may follow it. */
    private static final int MOST_SWAYED = 4;

    private final List<E> ways;
    private final Set<E> remembered;
    private final long[] onlyThisWay = new long[2];
    private final Set<String> doubts = new LinkedHashSet<>();
    private long doubtful;
    private @Nullable E chosen;

    Choice(Class<E> type, JsonNode stored) {
        this.ways = List.of(type.getEnumConstants());
        this.remembered = EnumSet.noneOf(type);
        ways.stream()
                .filter(way ->
                        stored.valueStream().anyMatch(name -> name.asText().equals(Words.of(way))))
                .forEach(remembered::add);
    }

    /** Takes what a text is, read each way; null where it cannot be read so. */
    void observe(String text, @Nullable Object first, @Nullable Object second) {
        if ((first == null) != (second == null)) {
            onlyThisWay[first == null ? 1 : 0]++;
        } else if (first != null && !first.equals(second)) {
            doubtful++;
            if (doubts.stream().noneMatch(other -> other.contains(",") == text.contains(","))) {
                doubts.add(text);
            }
        }
    }

    /** The ways in which earlier deliveries were read. */
    Set<E> remembered() {
        return remembered;
    }

    /** The one way that this delivery's values allow, if they allow just one. */
    Optional<E> shown() {
        return (onlyThisWay[0] > 0) == (onlyThisWay[1] > 0) ? Optional.empty() : Optional.of(likelier());
    }

    boolean isContradictory() {
        return onlyThisWay[0] > 0 && onlyThisWay[1] > 0;
    }

    private E likelier() {
        return ways.get(onlyThisWay[1] > onlyThisWay[0] ? 1 : 0);
    }

    /** Values that read differently each way: at most one with a comma, and one without. */
    List<String> doubts() {
        return List.copyOf(doubts);
    }

    /** By this delivery's values, else by the column's earlier deliveries, else by those of the table's other columns. A stray value changes no format. */
    Optional<E> best(Set<E> elsewhere) {
        Set<E> earlier = remembered.isEmpty() && !doubts.isEmpty() ? elsewhere : remembered;
        return shown().filter(way -> !isNew(way) || onlyThisWay[ways.indexOf(way)] * MOST_SWAYED >= doubtful)
                .or(() -> earlier.size() == 1 ? earlier.stream().findFirst() : Optional.empty())
                .or(() -> Optional.of(likelier()).filter(way -> isContradictory()));
    }

    /** Whether the way goes against all that came before. */
    boolean isNew(E way) {
        return !remembered.isEmpty() && !remembered.contains(way);
    }

    void choose(E way) {
        chosen = way;
        remembered.add(way);
    }

    /** The chosen way's reading. Where none was chosen, only a text that reads alike both ways has one. */
    <T> @Nullable T read(Function<E, @Nullable T> parse) {
        if (chosen != null) {
            return parse.apply(chosen);
        }
        T first = parse.apply(ways.get(0));
        return first != null && first.equals(parse.apply(ways.get(1))) ? first : null;
    }

    Optional<E> chosen() {
        return Optional.ofNullable(chosen);
    }

    void store(ObjectNode json, String field) {
        remembered.forEach(way -> json.withArrayProperty(field).add(Words.of(way)));
    }
}
