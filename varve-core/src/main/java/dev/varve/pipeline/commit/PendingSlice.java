package dev.varve.pipeline.commit;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/**
 * The new content of one slice of one table, ready to commit.
 *
 * @param untouched the slice's stored files that stay; all its others go
 * @param keepsFiles whether the stored files have the same rows, so that they all stay and the parts are not needed
 * @param cache the one that it is taken from, if it has not been computed
 */
public record PendingSlice(
        Receipt receipt,
        List<PartitionFiles> parts,
        List<DataFile> untouched,
        boolean keepsFiles,
        Optional<BuildCache> cache) {
    public PendingSlice(Receipt receipt, List<PartitionFiles> parts, List<DataFile> untouched) {
        this(receipt, parts, untouched, false, Optional.empty());
    }

    public PendingSlice with(Receipt other) {
        return new PendingSlice(other, parts, untouched, keepsFiles, cache);
    }

    /** Returns the receipt alone, for a slice whose rows go into a history. */
    public PendingSlice withoutFiles() {
        return new PendingSlice(receipt, List.of(), List.of(), false, cache);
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
