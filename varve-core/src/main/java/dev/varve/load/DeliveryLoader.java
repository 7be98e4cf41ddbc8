package dev.varve.load;

import static java.util.stream.Collectors.toMap;

import dev.varve.bind.InputViews;
import dev.varve.bind.QueryBinder;
import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.commit.CutOff;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.SliceResult;
import dev.varve.error.Failure;
import dev.varve.ingest.Delivery;
import dev.varve.ingest.DeliveryReader;
import dev.varve.ingest.IngestResult;
import dev.varve.ingest.format.FileNotes;
import dev.varve.landing.FileLister;
import dev.varve.model.InputRows;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.ParquetOutput;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Expectation;
import dev.varve.project.Source;
import dev.varve.quality.QualityChecks;
import dev.varve.quality.RejectChecks;
import dev.varve.receipt.Clues;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Reading;
import dev.varve.receipt.Receipt;
import dev.varve.schema.Schema;
import dev.varve.schema.SettledColumn;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.storage.LocalCopies;
import dev.varve.table.PartitionFiles;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.time.EventHours;
import dev.varve.time.Slice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Loads one slice of a source. The slice gets the rows of the files that are read now, and keeps the stored rows of its other files.
 *
 * @param checked what its checks are to read
 */
public record DeliveryLoader(
        Workspace workspace, Source source, QueryContext context, Optional<Receipt.Computed> checked) {
    /** @param ingested nothing, if files were only withdrawn */
    public record Loaded(SliceResult result, Optional<IngestResult> ingested, List<IngestResult.FileWarning> notices) {
        Loaded comparedBy(CutOff cutOff) {
            return new Loaded(cutOff.apply(result), ingested, notices);
        }
    }

    /** A file is still being written. Its delivery waits for the next run. */
    public static final class FileStillChanging extends RuntimeException {
        FileStillChanging(String path) {
            super(path + " changed while it was read, so its delivery waits for the next run.");
        }
    }

    /** @param stored the table's rows so far, should a column have to widen */
    public Loaded load(
            SourcePlan.Load load, List<SettledColumn> settled, Clues clues, Supplier<Optional<Relation>> stored) {
        return assemble(
                load,
                load.read().isEmpty() ? Optional.empty() : Optional.of(readLanded(load, settled, clues, stored)),
                UnaryOperator.identity());
    }

    /**
     * Loads files that a feed has produced.
     *
     * @param narrow has the last word on which rows and rejects are kept
     */
    Loaded load(
            SourcePlan.Load load,
            SortedMap<String, Path> files,
            List<SettledColumn> settled,
            UnaryOperator<QualityChecks.CheckedRows> narrow) {
        return assemble(
                load,
                Optional.of(read(
                        load,
                        files,
                        settled,
                        Optional.empty(),
                        () -> table().files().isEmpty()
                                ? Optional.empty()
                                : Optional.of(context.scan(table(), table().files())))),
                narrow);
    }

    private TableSnapshot table() {
        return workspace.catalog().snapshot(source.name());
    }

    private Loaded assemble(
            SourcePlan.Load load, Optional<IngestResult> ingested, UnaryOperator<QualityChecks.CheckedRows> narrow) {
        Slice slice = load.slice();
        TableSnapshot table = table();
        QualityChecks checks = checks(slice);
        UnaryOperator<Relation> withKept = fresh -> kept(table, load)
                .map(kept -> fresh.plus(kept.as(fresh.schema())))
                .orElse(fresh);
        Optional<QualityChecks.CheckedRows> passed = ingested.map(read -> {
            QualityChecks.CheckedRows own = checks.expectOfRows(read.rows(), withKept);
            return narrow.apply(new QualityChecks.CheckedRows(
                    own.rows(),
                    Stream.concat(read.rejects().stream(), own.rejects().stream())
                            .toList(),
                    own.unmet()));
        });
        List<ParquetOutput> rows = new ArrayList<>(
                passed.map(QualityChecks.CheckedRows::rows).stream().toList());
        List<ParquetOutput> rejects =
                new ArrayList<>(passed.map(QualityChecks.CheckedRows::rejects).orElse(List.of()));
        List<LoadedFile> files = Stream.concat(
                        keptReceipts(table, load).stream(), receipts(load.read(), rows, rejects).stream())
                .sorted(Comparator.comparing(LoadedFile::path))
                .toList();
        List<IngestResult.FileWarning> notices =
                new ArrayList<>(ingested.map(IngestResult::notices).orElse(List.of()));
        if (passed.isPresent()) {
            new RejectChecks(source, context).check(files, rejects).ifPresent(notices::add);
        }
        Map<Expectation, Long> unmet = checks.expectOfSlice(
                () -> passed.map(fresh -> withKept.apply(checks.rowsOf(fresh.rows())))
                        .or(() -> kept(table, load))
                        .orElse(Relation.empty(table.metadata().fileSchema())),
                passed.map(QualityChecks.CheckedRows::unmet).orElse(Map.of()));
        boolean onlyAdds = !load.kept().isEmpty()
                && table.state()
                        .receipt(slice)
                        .filter(receipt -> receipt.files().size() == load.kept().size())
                        .isPresent();
        TableSnapshot rejectsTable = workspace.catalog().snapshot(source.name().rejects());
        if (!onlyAdds) {
            kept(table, load).ifPresent(kept -> rows.add(context.write(kept)));
            kept(rejectsTable, load).ifPresent(kept -> rejects.add(context.write(kept)));
        }
        PendingSlice pending = PendingSlice.of(
                slice,
                new Receipt.Delivered(source.settingsHash(workspace.zone()), files, readings(load, ingested), checked),
                PartitionFiles.of(slice, rows),
                onlyAdds ? table.files(slice) : List.of());
        Schema schema = passed.map(fresh -> fresh.rows().schema())
                .orElse(table.metadata().fileSchema());
        return new Loaded(
                new SliceResult(
                        pending,
                        pending.rejects(rejects, onlyAdds ? rejectsTable.files(slice) : List.of()),
                        schema,
                        unmet,
                        load.reason()),
                ingested,
                notices);
    }

    private QualityChecks checks(Slice slice) {
        ResolvedModel resolved = ResolvedModel.of(workspace.project(), source.checksAsModel());
        QueryBinder binder = new QueryBinder(context.session(), resolved, resolved.parameters(slice));
        checked.ifPresent(used -> binder.over(new InputViews(workspace, resolved).rows(context, used.inputs())));
        return new QualityChecks(context, binder, slice);
    }

    /** How the slice's files were read: those that stay, and the new ones. */
    private Set<Reading> readings(SourcePlan.Load load, Optional<IngestResult> ingested) {
        Set<Reading> readings =
                new HashSet<>(ingested.map(IngestResult::readings).orElse(Set.of()));
        table().state()
                .receipt(load.slice())
                .filter(receipt -> !load.kept().isEmpty())
                .ifPresent(receipt -> readings.addAll(receipt.readings()));
        return readings;
    }

    private IngestResult readLanded(
            SourcePlan.Load load, List<SettledColumn> settled, Clues clues, Supplier<Optional<Relation>> stored) {
        FileLister lister = workspace.lister();

        Runnable requireUnchanged = () -> load.read().stream()
                .filter(file -> !lister.isUnchanged(file))
                .findFirst()
                .ifPresent(file -> {
                    throw new FileStillChanging(file.location());
                });
        IngestResult ingested;
        try (LocalCopies copies = new LocalCopies()) {
            ingested = read(load, lister.hold(load.read(), copies), settled, Optional.of(clues), stored);
        } catch (Failure e) {
            requireUnchanged.run();
            throw e;
        }
        requireUnchanged.run();
        return ingested;
    }

    private IngestResult read(
            SourcePlan.Load load,
            SortedMap<String, Path> files,
            List<SettledColumn> settled,
            Optional<Clues> clues,
            Supplier<Optional<Relation>> stored) {
        return ErasedValues.of(table(), source)
                .filter(
                        context,
                        new DeliveryReader(context.embedded(), context.scratch(), workspace.zone(), context.clock())
                                .read(new Delivery(
                                        source,
                                        load.slice(),
                                        files,
                                        settled,
                                        clues,
                                        FileNotes.OnDoubt.FAIL,
                                        stored,
                                        kept(table(), load))));
    }

    /** The stored rows of the files that stay. */
    private Optional<Relation> kept(TableSnapshot table, SourcePlan.Load load) {
        if (load.kept().isEmpty() || table.files(load.slice()).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(context.scan(table, table.files(load.slice()))
                .where("_file IN ("
                        + Sql.texts(load.kept().stream().map(LoadedFile::path).toList()) + ")")
                .as(table.metadata().fileSchema()));
    }

    private List<LoadedFile> receipts(List<LandedFile> files, List<ParquetOutput> rows, List<ParquetOutput> rejects) {
        Map<String, Long> rowCounts = counts(files, rows);
        Map<String, Long> rejectCounts = counts(files, rejects);
        Function<String, EventHours> hours =
                hours(rows.stream().map(context::scan).findFirst());
        return files.stream()
                .map(file -> new LoadedFile(
                        file,
                        Digest.randomId(),
                        rowCounts.getOrDefault(file.path(), 0L),
                        rejectCounts.getOrDefault(file.path(), 0L),
                        hours.apply(file.path())))
                .toList();
    }

    /** Returns the receipts of the files that stay. Their event hours are computed again if the time zone or {@code event_time} has changed. */
    private List<LoadedFile> keptReceipts(TableSnapshot table, SourcePlan.Load load) {
        if (source.eventTime().isEmpty()
                || table.state()
                        .receipt(load.slice())
                        .filter(receipt -> receipt.hasOtherSettingsThan(source.settingsHash(workspace.zone())))
                        .isEmpty()) {
            return load.kept();
        }
        Function<String, EventHours> hours = hours(kept(table, load));
        return load.kept().stream()
                .map(file -> new LoadedFile(
                        file.file(), Digest.randomId(), file.rows(), file.rejected(), hours.apply(file.path())))
                .toList();
    }

    /** For each file, the hours in which these rows of it have events. */
    private Function<String, EventHours> hours(Optional<Relation> rows) {
        Map<String, List<Long>> quarters = new HashMap<>();
        source.eventTime()
                .ifPresent(column -> rows.ifPresent(events -> context.session()
                        .query(
                                "SELECT DISTINCT _file, CAST(floor(epoch(%s) / %s) AS BIGINT) AS quarter FROM %s WHERE %1$s IS NOT NULL"
                                        .formatted(
                                                InputRows.time(column, events.schema()),
                                                EventHours.QUARTER_SECONDS,
                                                events.from()))
                        .forEach(row -> quarters.computeIfAbsent(row.text(0), path -> new ArrayList<>())
                                .add(row.number(1)))));
        return path -> EventHours.ofQuarters(quarters.getOrDefault(path, List.of()), workspace.zone());
    }

    private Map<String, Long> counts(List<LandedFile> files, List<ParquetOutput> written) {
        if (files.size() == 1) {
            return Map.of(
                    files.get(0).path(),
                    written.stream().mapToLong(ParquetOutput::rows).sum());
        }
        return written.stream()
                .flatMap(
                        file -> context
                                .session()
                                .query("SELECT _file, count(*) FROM "
                                        + context.scan(file).from() + " GROUP BY 1")
                                .stream())
                .collect(toMap(row -> row.text(0), row -> row.number(1), Long::sum));
    }
}
