package dev.varve.pipeline.quality;

import dev.varve.lake.engine.Row;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.project.RowLimit;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Checks how much of a delivery was rejected, so that a broken delivery does not pass for a small one. */
public record RejectChecks(Source source, QueryContext context) {
    /**
     * Fails a delivery that has too many rejects, or gives the warning that goes with it.
     *
     * @param files all of the delivery's
     * @param rejects those of the files that were just read
     */
    public Optional<IngestResult.FileWarning> check(List<LoadedFile> files, List<ParquetOutput> rejects) {
        long rejected = files.stream().mapToLong(LoadedFile::rejected).sum();
        long records = rejected + files.stream().mapToLong(LoadedFile::rows).sum();
        List<ParquetOutput> fresh =
                rejects.stream().filter(rows -> rows.rows() > 0).toList();
        if (fresh.isEmpty()) {
            return Optional.empty();
        }
        if (rejected == records && source.deliversEverything()) {
            throw new Failure("All of its rows are rejected, and loading none would read as if all had been deleted. "
                    + example(fresh));
        }
        Optional<RowLimit> limit = source.maxRejects();
        if (limit.isPresent() && limit.get().isExceededBy(rejected, records)) {
            throw new Failure("It has %s among %s, and max_rejects is %s. %s"
                    .formatted(
                            Words.count(rejected, "reject"), Words.count(records, "row"), limit.get(), example(fresh)));
        }
        if (!source.deliversEverything()) {
            return Optional.empty();
        }
        String file = files.stream()
                .filter(each -> each.rejected() > 0)
                .findFirst()
                .orElseThrow()
                .path();
        return Optional.of(new IngestResult.FileWarning(
                file,
                "has rejected rows, which readers see as deleted. %s says why."
                        .formatted(source.name().rejects())));
    }

    private String example(List<ParquetOutput> rejects) {
        Row first = context
                .session()
                .query("SELECT _file, _row, reason FROM %s ORDER BY 1, 2 LIMIT 1"
                        .formatted(context.session()
                                .inParts(context.session().scan(Scan.of(SystemColumns.REJECTS, rejects)))
                                .from()))
                .stream()
                .min(Comparator.comparing((Row row) -> row.text(0)).thenComparingLong(row -> row.number(1)))
                .orElseThrow();
        return "The first is row %s of %s: %s Correct the file or the settings, or add the file to exclude."
                .formatted(first.text(1), first.text(0), first.text(2));
    }
}
