package dev.varve.shared.receipt;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.SettledType.DateOrder;
import dev.varve.shared.schema.SettledType.Notation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How the deliveries before and after one were read. They decide its values that have two notations.
 *
 * @param later the nearest first
 */
public record NeighbourNotations(Set<ColumnNotation> earlier, List<ColumnNotation> later) {
    public static final NeighbourNotations NONE = new NeighbourNotations(Set.of(), List.of());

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

    private static <E> Stream<E> ways(Stream<ColumnNotation> notations, Class<E> kind) {
        return notations.map(ColumnNotation::notation).filter(kind::isInstance).map(kind::cast);
    }

    /** Returns whether a delivery that was read so would not be read so with these neighbours, as when the one that it borrowed has been withdrawn. */
    public boolean contradict(ColumnNotation reading) {
        Class<? extends Notation> kind = reading.notation().getClass();
        Set<? extends Notation> own = earlier(reading.column(), kind);
        boolean assumed = reading.basis() == ColumnNotation.Basis.ASSUMED;
        // A date such as 02.03.2018 is taken to have its day first whatever other columns do, so they cannot contradict
        // that.
        Set<? extends Notation> before = own.isEmpty() && !(assumed && kind == DateOrder.class) ? earlier(kind) : own;
        return reading.basis() != ColumnNotation.Basis.SHOWN
                && (before.isEmpty()
                        ? !assumed && !next(reading.column(), kind).equals(Optional.of(reading.notation()))
                        : before.contains(reading.notation().other()));
    }
}
