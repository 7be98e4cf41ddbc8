package dev.varve.run;

import dev.varve.engine.Row;
import dev.varve.ingest.Ingested;
import dev.varve.maintain.Workbench;
import dev.varve.project.RejectLimit;
import dev.varve.project.Source;
import dev.varve.value.Failure;
import dev.varve.value.LoadedFile;
import dev.varve.value.Words;
import dev.varve.value.WrittenRows;
import java.util.List;
import java.util.Optional;

/** Keeps quarantine from passing a broken delivery off as a small one. */
record RejectChecks(Source source, Workbench bench) {
    /**
     * Fails a delivery that has too many rejects, or gives the warning that goes with it.
     *
     * @param files all of the delivery's
     * @param rejects those of the files that were just read
     */
    Optional<Ingested.Notice> check(List<LoadedFile> files, List<WrittenRows> rejects) {
        long rejected = files.stream().mapToLong(LoadedFile::rejected).sum();
        long records = rejected + files.stream().mapToLong(LoadedFile::rows).sum();
        Optional<WrittenRows> fresh =
                rejects.stream().filter(rows -> rows.rows() > 0).findFirst();
        if (fresh.isEmpty()) {
            return Optional.empty();
        }
        if (rejected == records && source.deliversEverything()) {
            throw new Failure("All of its rows are rejected, and loading none would read as if all had been deleted. "
                    + example(fresh.get()));
        }
        Optional<RejectLimit> limit = source.maxRejects();
        if (limit.isPresent() && limit.get().isExceededBy(rejected, records)) {
            throw new Failure("It has %s among %s, and max_rejects is %s. %s"
                    .formatted(
                            Words.count(rejected, "reject"),
                            Words.count(records, "row"),
                            limit.get(),
                            example(fresh.get())));
        }
        if (!source.deliversEverything()) {
            return Optional.empty();
        }
        String file = files.stream()
                .filter(each -> each.rejected() > 0)
                .findFirst()
                .orElseThrow()
                .path();
        return Optional.of(new Ingested.Notice(
                file,
                "has rejected rows, which readers see as deleted. %s says why."
                        .formatted(source.name().rejects())));
    }

    private String example(WrittenRows rejects) {
        Row first = bench.session()
                .query("SELECT _file, _row, reason FROM %s ORDER BY 1, 2 LIMIT 1"
                        .formatted(bench.scan(rejects).from()))
                .get(0);
        return "The first is row %s of %s: %s Correct the file or the settings, or add the file to exclude."
                .formatted(first.text(1), first.text(0), first.text(2));
    }
}
