package dev.varve.receipt;

import static java.util.stream.Collectors.toSet;

import dev.varve.schema.SettledType.DateOrder;
import dev.varve.schema.SettledType.Way;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How the deliveries before and after one were read. They decide its values that have two readings.
 *
 * @param later the nearest first
 */
public record Clues(Set<Reading> earlier, List<Reading> later) {
    public static final Clues NONE = new Clues(Set.of(), List.of());

    /** The ways in which earlier deliveries wrote this column. */
    public <E> Set<E> earlier(String column, Class<E> kind) {
        return ways(earlier.stream().filter(reading -> reading.column().equals(column)), kind)
                .collect(toSet());
    }

    /** The ways in which earlier deliveries wrote any column. */
    public <E> Set<E> earlier(Class<E> kind) {
        return ways(earlier.stream(), kind).collect(toSet());
    }

    /** The way in which the next delivery wrote this column, or else any column. */
    public <E> Optional<E> next(String column, Class<E> kind) {
        return ways(
                        Stream.concat(
                                later.stream()
                                        .filter(reading -> reading.column().equals(column)),
                                later.stream()),
                        kind)
                .findFirst();
    }

    private static <E> Stream<E> ways(Stream<Reading> readings, Class<E> kind) {
        return readings.map(Reading::way).filter(kind::isInstance).map(kind::cast);
    }

    /** Returns whether a delivery that was read so would not be read so with these clues, as when the one that it borrowed has been withdrawn. */
    public boolean contradict(Reading reading) {
        Class<? extends Way> kind = reading.way().getClass();
        Set<? extends Way> own = earlier(reading.column(), kind);
        boolean assumed = reading.basis() == Reading.Basis.ASSUMED;
        // The dots in a date outweigh what other columns say.
        Set<? extends Way> before = own.isEmpty() && !(assumed && kind == DateOrder.class) ? earlier(kind) : own;
        return reading.basis() != Reading.Basis.SHOWN
                && (before.isEmpty()
                        ? !assumed && !next(reading.column(), kind).equals(Optional.of(reading.way()))
                        : before.contains(reading.way().other()));
    }
}
