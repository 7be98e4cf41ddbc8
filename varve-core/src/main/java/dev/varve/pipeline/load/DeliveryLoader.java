package dev.varve.pipeline.load;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.cluster.SplitSession;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.landing.FileStillChanging;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.ingest.Delivery;
import dev.varve.pipeline.ingest.DeliveryReader;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.ingest.RepeatedExports;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.pipeline.quality.RejectChecks;
import dev.varve.project.Archives;
import dev.varve.project.Expectation;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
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
        Project project, FileLister lister, Source source, QueryContext context, Optional<Receipt.Computed> checked) {
    /** @param ingested nothing, if files were only withdrawn */
    public record Loaded(SliceResult result, Optional<IngestResult> ingested, List<IngestResult.FileWarning> notices) {
        Loaded comparedBy(CutOff cutOff) {
            return with(cutOff.apply(result));
        }

        Loaded with(SliceResult compared) {
            return new Loaded(compared, ingested, notices);
        }
    }

    /** What a batch has found for a delivery that meets all expectations. */
    record Passed(Map<Expectation, Long> counts, Function<String, EventHours> hours) {}

    /** @param stored the table's rows so far, should a column have to widen */
    public Loaded load(
            SourcePlan.Load load,
            List<SettledColumn> settled,
            NeighbourNotations neighbours,
            Supplier<Optional<Relation>> stored) {
        return assemble(
                load,
                load.read().isEmpty() ? Optional.empty() : Optional.of(readLanded(load, settled, neighbours, stored)),
                UnaryOperator.identity(),
                Optional.empty());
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
                Optional.of(withoutErased(reader().read(
                                delivery(
                                        load,
                                        settled,
                                        Optional.empty(),
                                        () -> table().files().isEmpty()
                                                ? Optional.empty()
                                                : Optional.of(context.scan(table(), table().files()))),
                                files))),
                narrow,
                Optional.empty());
    }

    private TableSnapshot table() {
        return context.catalog().snapshot(source.name());
    }

    Loaded assemble(
            SourcePlan.Load load,
            Optional<IngestResult> ingested,
            UnaryOperator<QualityChecks.CheckedRows> narrow,
            Optional<Passed> inBatch) {
        Slice slice = load.slice();
        TableSnapshot table = table();
        Optional<QualityChecks> checks = inBatch.isPresent() ? Optional.empty() : Optional.of(checks(slice));
        UnaryOperator<Relation> withKept = fresh -> kept(table, load)
                .map(kept -> fresh.plus(kept.as(fresh.schema())))
                .orElse(fresh);
        Optional<QualityChecks.CheckedRows> passed = ingested.map(read -> {
            QualityChecks.CheckedRows own = checks.map(each -> each.expectOfRows(read.rows(), withKept))
                    .orElseGet(
                            () -> new QualityChecks.CheckedRows(read.rows(), List.of(), inBatch.orElseThrow().counts));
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
        Function<String, EventHours> hours = inBatch.map(Passed::hours)
                .orElseGet(() -> hours(rows.stream().map(context::scan).findFirst()));
        Stream<LoadedFile> readNow = receipts(load.read(), rows, rejects, hours).stream()
                .map(file -> file.unended(ingested.orElseThrow().unended().contains(file.path())));
        List<LoadedFile> files = Stream.concat(keptReceipts(table, load).stream(), readNow)
                .sorted(Comparator.comparing(LoadedFile::path))
                .toList();
        List<IngestResult.FileWarning> notices =
                new ArrayList<>(ingested.map(IngestResult::notices).orElse(List.of()));
        if (passed.isPresent()) {
            refuseRepeatedExports(files);
            new RejectChecks(source, context).check(files, rejects).ifPresent(notices::add);
        }
        Map<Expectation, Long> ofRows =
                passed.map(QualityChecks.CheckedRows::unmet).orElse(Map.of());
        Map<Expectation, Long> unmet = checks.map(each -> each.expectOfSlice(
                        () -> passed.map(fresh -> withKept.apply(each.rowsOf(fresh.rows())))
                                .or(() -> kept(table, load))
                                .orElse(Relation.empty(table.metadata().fileSchema())),
                        ofRows))
                .orElse(ofRows);
        boolean onlyAdds = !load.kept().isEmpty()
                && table.state()
                        .receipt(slice)
                        .filter(receipt -> receipt.files().size() == load.kept().size())
                        .isPresent();
        TableSnapshot rejectsTable = context.catalog().snapshot(source.name().rejects());
        List<DataFile> untouched = onlyAdds ? table.files(slice) : carryOver(table, load, rows);
        List<DataFile> untouchedRejects = onlyAdds ? rejectsTable.files(slice) : carryOver(rejectsTable, load, rejects);
        PendingSlice pending = PendingSlice.of(
                slice,
                new Receipt.Delivered(source.settingsHash(project.zone()), files, notations(load, ingested), checked),
                PartitionFiles.of(slice, rows),
                untouched);
        Schema schema = passed.map(fresh -> fresh.rows().schema())
                .orElse(table.metadata().fileSchema());
        return new Loaded(
                new SliceResult(pending, pending.rejects(rejects, untouchedRejects), schema, unmet, load.reason()),
                ingested,
                notices);
    }

    private void refuseRepeatedExports(List<LoadedFile> files) {
        RepeatedExports.refuse(
                source,
                files.stream()
                        .map(file -> new RepeatedExports.File(
                                file.location(), file.file().hash(), () -> file.rows() > 0))
                        .toList(),
                "pick");
    }

    QualityChecks checks(Slice slice) {
        return new QualityChecks(context, binder(slice), slice);
    }

    QueryBinder binder(Slice slice) {
        ResolvedModel resolved = ResolvedModel.of(project, source.checksAsModel());
        QueryBinder binder = new QueryBinder(context.session(), resolved, resolved.parameters(slice));
        checked.ifPresent(
                used -> binder.over(new InputViews(project, context.catalog(), resolved).rows(context, used.inputs())));
        return binder;
    }

    /** How the slice's files were read: those that stay, and the new ones. */
    private Set<ColumnNotation> notations(SourcePlan.Load load, Optional<IngestResult> ingested) {
        Set<ColumnNotation> notations =
                new HashSet<>(ingested.map(IngestResult::notations).orElse(Set.of()));
        table().state()
                .receipt(load.slice())
                .filter(receipt -> !load.kept().isEmpty())
                .ifPresent(receipt -> notations.addAll(receipt.notations()));
        return notations;
    }

    IngestResult readLanded(
            SourcePlan.Load load,
            List<SettledColumn> settled,
            NeighbourNotations neighbours,
            Supplier<Optional<Relation>> stored) {
        Delivery delivery = delivery(load, settled, Optional.of(neighbours), stored);
        if (!(context.session() instanceof SplitSession split)) {
            return withoutErased(lister.reading(load.read(), files -> reader().read(delivery, files)));
        }
        try {
            return withoutErased(reader().read(delivery, load.read(), split.cluster()));
        } catch (FileStillChanging e) {
            if (load.read().stream()
                    .anyMatch(file -> file.location().equals(e.location()) && lister.isUnchanged(file))) {
                throw new Failure(
                        "The executors do not find %s as this machine does. Put the landing files into a bucket, or onto a disk that all machines have at the same path."
                                .formatted(e.location()),
                        e);
            }
            throw e;
        }
    }

    DeliveryReader reader() {
        return new DeliveryReader(context.session(), context.scratch(), context.clock());
    }

    Delivery delivery(
            SourcePlan.Load load,
            List<SettledColumn> settled,
            Optional<NeighbourNotations> neighbours,
            Supplier<Optional<Relation>> stored) {
        return new Delivery(
                source,
                load.slice(),
                settled,
                neighbours,
                FileNotes.OnDoubt.FAIL,
                stored,
                load.read().stream()
                        .filter(LandedFile::hasMoved)
                        .collect(toMap(LandedFile::path, LandedFile::location)),
                kept(table(), load));
    }

    IngestResult withoutErased(IngestResult read) {
        return ErasedValues.of(table(), source).filter(context, read);
    }

    /** The stored rows of some of a slice's files. */
    Optional<Relation> rowsOf(Slice slice, List<LoadedFile> files) {
        return kept(table(), new SourcePlan.Load(slice, List.of(), files, ""));
    }

    /** The stored rows of the files that stay. */
    private Optional<Relation> kept(TableSnapshot table, SourcePlan.Load load) {
        return kept(table, table.files(load.slice()), load);
    }

    private Optional<Relation> kept(TableSnapshot table, List<DataFile> files, SourcePlan.Load load) {
        if (load.kept().isEmpty() || files.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(context.scan(table, files)
                .where(Archives.cameIn(
                        load.kept().stream().map(LoadedFile::path).toList()))
                .as(table.metadata().fileSchema()));
    }

    /**
     * Returns the data files that stay as they are, and adds the other rows that stay to those that are written. A data file that holds the rows of
     * one landing file, as a cluster writes them, need not be read.
     */
    private List<DataFile> carryOver(TableSnapshot table, SourcePlan.Load load, List<ParquetOutput> written) {
        Set<String> staying = load.kept().stream().map(LoadedFile::path).collect(toSet());
        Function<DataFile, Optional<String>> origin =
                file -> file.onlyValue(SystemColumns.FILE.name()).map(Archives::landed);
        List<DataFile> files = table.files(load.slice());
        kept(table, files.stream().filter(file -> origin.apply(file).isEmpty()).toList(), load)
                .ifPresent(kept -> written.add(context.writeInParts(kept)));
        return files.stream()
                .filter(file -> origin.apply(file).filter(staying::contains).isPresent())
                .toList();
    }

    private List<LoadedFile> receipts(
            List<LandedFile> files,
            List<ParquetOutput> rows,
            List<ParquetOutput> rejects,
            Function<String, EventHours> hours) {
        Map<String, Long> rowCounts = counts(files, rows);
        Map<String, Long> rejectCounts = counts(files, rejects);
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
                        .filter(receipt -> receipt.hasOtherSettingsThan(source.settingsHash(project.zone())))
                        .isEmpty()) {
            return load.kept();
        }
        Function<String, EventHours> hours = hours(kept(table, load));
        return load.kept().stream()
                .map(file -> file.renewed(hours.apply(file.path())))
                .toList();
    }

    /** For each file, the hours in which these rows of it have events. */
    Function<String, EventHours> hours(Optional<Relation> rows) {
        Map<String, List<Long>> quarters = new HashMap<>();
        source.eventTime()
                .ifPresent(column -> rows.ifPresent(events -> context.session()
                        .query(
                                "SELECT DISTINCT _file, CAST(floor(epoch(%s) / %s) AS BIGINT) AS quarter FROM %s WHERE %1$s IS NOT NULL"
                                        .formatted(
                                                InputRows.time(column, events.schema()),
                                                EventHours.QUARTER_SECONDS,
                                                context.session()
                                                        .inParts(events)
                                                        .from()))
                        .forEach(
                                row -> quarters.computeIfAbsent(Archives.landed(row.text(0)), path -> new ArrayList<>())
                                        .add(row.number(1)))));
        return path -> EventHours.ofQuarters(quarters.getOrDefault(path, List.of()), project.zone());
    }

    private Map<String, Long> counts(List<LandedFile> files, List<ParquetOutput> written) {
        if (files.size() == 1) {
            return Map.of(
                    files.get(0).path(),
                    written.stream().mapToLong(ParquetOutput::rows).sum());
        }
        Set<String> paths = files.stream().map(LandedFile::path).collect(toSet());
        Map<String, Long> counts = new HashMap<>();
        for (ParquetOutput output : written) {
            List<ParquetFile> mixed = new ArrayList<>();
            output.files()
                    .forEach(file -> file.onlyValue(SystemColumns.FILE.name())
                            .map(Archives::landed)
                            .filter(paths::contains)
                            .ifPresentOrElse(
                                    path -> counts.merge(path, file.rows(), Long::sum), () -> mixed.add(file)));
            Relation rows = context.session().inParts(context.scan(new ParquetOutput(output.schema(), mixed)));
            context.session()
                    .query("SELECT _file, count(*) FROM " + rows.from() + " GROUP BY 1")
                    .forEach(row -> counts.merge(Archives.landed(row.text(0)), row.number(1), Long::sum));
        }
        return counts;
    }
}
