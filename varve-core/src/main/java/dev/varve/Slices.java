package dev.varve;

import dev.varve.shared.time.Slice;
import java.util.Collection;

/** Slices as the API spells them. */
public final class Slices {
    private Slices() {}

    /** Folds neighbours, for people to read: {@code 2020-06-01..2020-06-20, 2020-06-25}. A long list is cut short. */
    public static String fold(Collection<String> slices) {
        return VarveException.translating(
                () -> Slice.fold(slices.stream().map(Slice::stored).toList()));
    }
}
