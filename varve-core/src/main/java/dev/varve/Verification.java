package dev.varve;

import dev.varve.run.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of computing slices again, and comparing them with what is stored.
 *
 * @param slices how many were compared
 */
public record Verification(boolean identical, int slices, List<Difference> differences) {
    /** @param slice null for a table without slices */
    public record Difference(String table, @Nullable String slice, String detail) {}

    static Verification of(Verifier.Result result) {
        return new Verification(
                result.differences().isEmpty(),
                result.slices(),
                result.differences().stream()
                        .map(difference -> new Difference(
                                difference.table().toString(),
                                difference.slice().label(),
                                difference.detail()))
                        .toList());
    }
}
