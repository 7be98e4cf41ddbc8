package dev.varve;

import dev.varve.command.verify.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of computing slices again, and comparing them with what is stored.
 *
 * @param slices how many were compared
 * @param frozen the stale slices that a close or {@code freeze_after} leaves as they are, each with why it is stale. They are not compared
 * @param keptStored the slices whose files are gone, and that {@link RunRequest#keepStored} has left as earlier settings read them
 * @param foreign the versions of other people's tables that a reproduced slice was built from
 */
public record Verification(
        boolean identical,
        int slices,
        List<Difference> differences,
        List<Difference> frozen,
        List<Difference> keptStored,
        List<ForeignVersion> foreign) {
    /** A version of a {@code delta} source, as its own history numbers it. */
    public record ForeignVersion(String table, long version) {}

    /** @param slice null for a table without slices */
    public record Difference(String table, @Nullable String slice, String detail) {}

    static Verification of(Verifier.Result result) {
        return new Verification(
                result.differences().isEmpty(),
                result.slices(),
                convert(result.differences()),
                convert(result.frozen()),
                convert(result.keptStored()),
                result.foreign().stream()
                        .map(stamp -> new ForeignVersion(stamp.table().toString(), stamp.tableVersion()))
                        .distinct()
                        .toList());
    }

    private static List<Difference> convert(List<Verifier.Difference> differences) {
        return differences.stream()
                .map(difference -> new Difference(
                        difference.table().toString(), difference.slice().label(), difference.detail()))
                .toList();
    }
}
