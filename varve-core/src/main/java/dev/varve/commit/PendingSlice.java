package dev.varve.commit;

import dev.varve.parquet.ParquetOutput;
import dev.varve.receipt.Receipt;
import dev.varve.table.DataFile;
import dev.varve.table.PartitionFiles;
import dev.varve.time.Slice;
import java.util.List;

/**
 * The new content of one slice of one table, ready to commit.
 *
 * @param untouched the slice's stored files that stay; all its others go
 * @param keepsFiles whether the stored files have the same rows, so that they all stay and the parts are not needed
 */
public record PendingSlice(Receipt receipt, List<PartitionFiles> parts, List<DataFile> untouched, boolean keepsFiles) {
    public PendingSlice(Receipt receipt, List<PartitionFiles> parts, List<DataFile> untouched) {
        this(receipt, parts, untouched, false);
    }

    Slice slice() {
        return receipt.slice();
    }

    public static PendingSlice of(
            Slice slice, Receipt.Origin origin, List<PartitionFiles> parts, List<DataFile> untouched) {
        return new PendingSlice(
                Receipt.pending(
                        slice,
                        PartitionFiles.rows(parts)
                                + untouched.stream().mapToLong(DataFile::rows).sum(),
                        origin),
                parts,
                untouched);
    }

    /** Returns the matching slice of the rejects table, with the same build id. */
    public PendingSlice rejects(List<ParquetOutput> files, List<DataFile> staying) {
        PendingSlice own =
                of(slice(), new Receipt.Delivered("", receipt.files()), PartitionFiles.of(slice(), files), staying);
        return new PendingSlice(
                new Receipt(slice(), receipt.buildId(), Receipt.PENDING, own.receipt.rows(), own.receipt.origin()),
                own.parts,
                staying);
    }

    void discard() {
        parts.forEach(part -> part.written().discard());
    }
}
