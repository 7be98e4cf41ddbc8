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
        return ofKind(earlier.stream().filter(decision -> decision.column().equals(column)), kind)
                .collect(toSet());
    }

    /** The ways in which earlier deliveries wrote any column. */
    public <E> Set<E> earlier(Class<E> kind) {
        return ofKind(earlier.stream(), kind).collect(toSet());
    }

    /** The way in which the next delivery wrote this column, or else any column. */
    public <E> Optional<E> next(String column, Class<E> kind) {
        return ofKind(
                        Stream.concat(
                                later.stream()
                                        .filter(decision -> decision.column().equals(column)),
                                later.stream()),
                        kind)
                .findFirst();
    }

    private static <E> Stream<E> ofKind(Stream<ColumnNotation> notations, Class<E> kind) {
        return notations.map(ColumnNotation::notation).filter(kind::isInstance).map(kind::cast);
    }

    /** Returns whether a delivery that was read so would not be read so with these neighbours, as when the one that it borrowed has been withdrawn. */
    public boolean contradict(ColumnNotation decision) {
        Class<? extends Notation> kind = decision.notation().getClass();
        Set<? extends Notation> own = earlier(decision.column(), kind);
        boolean assumed = decision.basis() == ColumnNotation.Basis.ASSUMED;
        // A date such as 02.03.2018 is taken to have its day first whatever other columns do, so they cannot contradict
        // that.
        Set<? extends Notation> before = own.isEmpty() && !(assumed && kind == DateOrder.class) ? earlier(kind) : own;
        return decision.basis() != ColumnNotation.Basis.SHOWN
                && (before.isEmpty()
                        ? !assumed && !next(decision.column(), kind).equals(Optional.of(decision.notation()))
                        : before.contains(decision.notation().other()));
    }
}
