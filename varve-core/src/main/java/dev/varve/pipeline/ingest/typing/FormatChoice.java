package dev.varve.pipeline.ingest.typing;

import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.schema.SettledType.Notation;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The evidence for one of two ways to read a column: which mark is the decimal one, or whether the day comes first. */
final class FormatChoice<E extends Enum<E> & Notation> implements Serializable {
    /** One value that contradicts the earlier deliveries may decide the reading of at most this many ambiguous values. */
    private static final int AMBIGUOUS_PER_CONTRARY = 4;

    private final List<E> candidates;
    private final Set<E> stored;
    private final long[] onlyInThis = new long[2];
    private final Set<String> doubts = new LinkedHashSet<>();
    private long doubtful;
    private @Nullable E chosen;

    FormatChoice(Class<E> type, Set<E> stored) {
        this.candidates = List.of(type.getEnumConstants());
        this.stored = stored;
    }

    /** Records how a text reads in each of the two ways. A reading is null if the text cannot be read that way. */
    void observe(String text, @Nullable Object first, @Nullable Object second) {
        if ((first == null) != (second == null)) {
            onlyInThis[first == null ? 1 : 0]++;
        } else if (first != null && !first.equals(second)) {
            doubtful++;
            noteDoubt(text);
        }
    }

    private void noteDoubt(String text) {
        if (doubts.stream()
                .noneMatch(other -> other.contains(",") == text.contains(",") && isDotted(other) == isDotted(text))) {
            doubts.add(text);
        }
    }

    void absorb(FormatChoice<E> other) {
        onlyInThis[0] += other.onlyInThis[0];
        onlyInThis[1] += other.onlyInThis[1];
        doubtful += other.doubtful;
        other.doubts.forEach(this::noteDoubt);
    }

    /** The one way that this delivery's values allow, if they allow just one. */
    Optional<E> shown() {
        return (onlyInThis[0] > 0) == (onlyInThis[1] > 0) ? Optional.empty() : Optional.of(likelier());
    }

    boolean isContradictory() {
        return onlyInThis[0] > 0 && onlyInThis[1] > 0;
    }

    private E likelier() {
        return candidates.get(onlyInThis[1] > onlyInThis[0] ? 1 : 0);
    }

    /** Returns whether its first mark is a dot, as in {@code 02.03.2018}. */
    static boolean isDotted(String text) {
        int dot = text.indexOf('.');
        return dot >= 0 && dot <= 2;
    }

    /** A few values that read differently each way, with and without commas and dots. */
    List<String> doubts() {
        return List.copyOf(doubts);
    }

    /**
     * Chooses by this delivery's values, or else by the column's earlier deliveries, or else by the table's other columns. A few stray values
     * do not change a format.
     */
    Optional<ColumnNotation> best(String column, Set<E> earlier, Set<E> elsewhere) {
        Set<E> before = earlier.isEmpty() && !doubts.isEmpty() ? elsewhere : earlier;
        Function<E, ColumnNotation> own = notation -> new ColumnNotation(column, notation, ColumnNotation.Basis.SHOWN);
        return shown().filter(notation -> earlier.isEmpty()
                        || earlier.contains(notation)
                        || onlyInThis[candidates.indexOf(notation)] * AMBIGUOUS_PER_CONTRARY >= doubtful)
                .map(own)
                .or(() -> before.stream()
                        .filter(notation -> before.size() == 1)
                        .findFirst()
                        .map(notation -> new ColumnNotation(column, notation, ColumnNotation.Basis.BORROWED)))
                .or(() -> isContradictory() ? Optional.of(own.apply(likelier())) : Optional.empty());
    }

    /** Returns whether any value's reading depends on the choice. */
    boolean matters() {
        return doubtful + onlyInThis[0] + onlyInThis[1] > 0;
    }

    void choose(Notation notation) {
        chosen = candidates.stream().filter(notation::equals).findFirst().orElseThrow();
    }

    /** The ways that the settled column is to remember. */
    Set<E> remembered(boolean withChosen) {
        return Stream.concat(stored.stream(), chosen().filter(notation -> withChosen).stream())
                .collect(Collectors.toSet());
    }

    /** Reads a text in the chosen way. If none was chosen, it returns null unless both ways give the same value. */
    <T> @Nullable T read(Function<E, @Nullable T> parse) {
        if (chosen != null) {
            return parse.apply(chosen);
        }
        T first = parse.apply(candidates.get(0));
        return first != null && first.equals(parse.apply(candidates.get(1))) ? first : null;
    }

    Optional<E> chosen() {
        return Optional.ofNullable(chosen);
    }
}
