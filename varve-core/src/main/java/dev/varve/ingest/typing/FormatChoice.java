package dev.varve.ingest.typing;

import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The evidence for one of two ways to read a column: which mark is the decimal one, or whether the day comes first. */
final class FormatChoice<E extends Enum<E>> {
    /** One value that contradicts the earlier deliveries may decide the reading of at most this many ambiguous values. */
    private static final int AMBIGUOUS_PER_CONTRARY = 4;

    private final List<E> ways;
    private final Set<E> remembered;
    private final long[] onlyThisWay = new long[2];
    private final Set<String> doubts = new LinkedHashSet<>();
    private long doubtful;
    private @Nullable E chosen;

    FormatChoice(Class<E> type, Set<E> earlier) {
        this.ways = List.of(type.getEnumConstants());
        this.remembered = EnumSet.noneOf(type);
        remembered.addAll(earlier);
    }

    /** Records how a text reads in each of the two ways. A reading is null if the text cannot be read that way. */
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

    /**
     * Chooses by this delivery's values, or else by the column's earlier deliveries, or else by the table's other columns. A few stray values
     * do not change a format.
     */
    Optional<E> best(Set<E> elsewhere) {
        Set<E> earlier = remembered.isEmpty() && !doubts.isEmpty() ? elsewhere : remembered;
        return shown().filter(way -> !isNew(way) || onlyThisWay[ways.indexOf(way)] * AMBIGUOUS_PER_CONTRARY >= doubtful)
                .or(() -> earlier.size() == 1 ? earlier.stream().findFirst() : Optional.empty())
                .or(() -> isContradictory() ? Optional.of(likelier()) : Optional.empty());
    }

    /** Returns whether no earlier delivery was read this way. */
    boolean isNew(E way) {
        return !remembered.isEmpty() && !remembered.contains(way);
    }

    void choose(E way) {
        chosen = way;
        remembered.add(way);
    }

    /** Reads a text in the chosen way. If none was chosen, it returns null unless both ways give the same value. */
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
}
