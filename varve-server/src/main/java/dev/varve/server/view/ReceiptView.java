package dev.varve.server.view;

import dev.varve.Lineage;
import dev.varve.LineageRange;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.shared.error.Failure;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one version of a slice was made from.
 *
 * @param trouble why there is no tree, if it could not be read
 */
public record ReceiptView(Optional<LineageRange> tree, Optional<String> trouble) {
    /** @param version of the table; by default the latest */
    public static ReceiptView of(Varve varve, String table, Slice slice, Optional<Long> version) {
        try {
            Lineage lineage = varve.lineage(
                    table,
                    slice.label(),
                    version.map(number -> table + "=" + number).orElse(null));
            return new ReceiptView(Optional.of(LineageRange.of(lineage)), Optional.empty());
        } catch (VarveException e) {
            return new ReceiptView(Optional.empty(), Optional.of(Failure.messageOf(e)));
        }
    }

    public Optional<String> query() {
        return tree.map(root -> root.slices().get(0).query());
    }

    /** Returns each fallback and each end of the receipt, however far upstream, with the table that it concerns. */
    public List<String> warnings() {
        return tree.stream().flatMap(ReceiptView::warnings).distinct().toList();
    }

    private static Stream<String> warnings(LineageRange range) {
        return Stream.concat(
                range.warnings().stream().map(warning -> range.table() + ": " + warning),
                range.inputs().stream().flatMap(ReceiptView::warnings));
    }
}
