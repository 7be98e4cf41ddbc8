package dev.varve.run;

import dev.varve.maintain.Portion;
import dev.varve.table.DataFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.WrittenRows;
import java.util.List;

/**
 * The new content of one slice of one table, ready to commit.
 *
 * @param untouched the slice's stored files that stay; all its others go
 */
record Written(Receipt receipt, List<Portion> portions, List<DataFile> untouched) {
    Slice slice() {
        return receipt.slice();
    }

    static Written of(Slice slice, Receipt.Origin origin, List<Portion> portions, List<DataFile> untouched) {
        return new Written(
                Receipt.pending(
                        slice,
                        Portion.rows(portions)
                                + untouched.stream().mapToLong(DataFile::rows).sum(),
                        origin),
                portions,
                untouched);
    }

    /** The slice's rejects, which share its content id. */
    Written rejects(List<WrittenRows> files, List<DataFile> staying) {
        Written own = of(slice(), new Receipt.Delivered("", receipt.files()), Portion.of(slice(), files), staying);
        return new Written(
                new Receipt(slice(), receipt.contentId(), Receipt.PENDING, own.receipt.rows(), own.receipt.origin()),
                own.portions,
                staying);
    }

    void discard() {
        portions.forEach(portion -> portion.written().discard());
    }
}
