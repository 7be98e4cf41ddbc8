package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ingest.Delivery;
import dev.varve.ingest.DeliveryReader;
import dev.varve.ingest.Ingested;
import dev.varve.ingest.Lister;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Workbench;
import dev.varve.model.InputRows;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.storage.Holdings;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Hours;
import dev.varve.value.LandedFile;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.WrittenRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes one slice of a source: the rows of the files to read, and those that it keeps of the others. */
record DeliveryLoader(Workspace workspace, Source source, Workbench bench) {
    /** @param ingested nothing, if files were only withdrawn */
    record Loaded(Product product, Optional<Ingested> ingested, List<Ingested.Notice> notices) {}

    /** A file is still being written. Its delivery waits for the next run. */
    static final class Unsettled extends RuntimeException {
        Unsettled(String path) {
            super(path + " changed while it was read, so its delivery waits for the next run.");
        }
    }

    /** @param stored the table's rows so far, should a column have to widen */
    Loaded load(SourcePlan.Load load, JsonNode settled, Supplier<Optional<Relation>> stored) {
        return assemble(
                load,
                load.read().isEmpty() ? Optional.empty() : Optional.of(readLanded(load, settled, stored)),
                UnaryOperator.identity());
    }

    /**
     * For files that were taken from a feed.
     *
     * @param narrow has the last word on which rows and rejects are kept
     */
    Loaded load(
            SourcePlan.Load load, SortedMap<String, Path> files, JsonNode settled, UnaryOperator<Gate.Passed> narrow) {
        return assemble(
                load,
                Optional.of(read(
                        load,
                        files,
                        settled,
                        () -> Optional.of(table())
                                .filter(table -> !table.files().isEmpty())
                                .map(table -> bench.scan(table, table.files())))),
                narrow);
    }

    private TableSnapshot table() {
        return workspace.lake().snapshot(source.name());
    }

    private Loaded assemble(SourcePlan.Load load, Optional<Ingested> ingested, UnaryOperator<Gate.Passed> narrow) {
        Slice slice = load.slice();
        TableSnapshot table = table();
        Optional<Gate.Passed> passed = ingested.map(read -> {
            Gate.Passed gated = new Gate(bench, source, slice, workspace.zone()).expect(read.rows());
            return narrow.apply(new Gate.Passed(
                    gated.rows(),
                    Stream.concat(read.rejects().stream(), gated.rejects().stream())
                            .toList(),
                    gated.unmet()));
        });
        List<WrittenRows> rows =
                new ArrayList<>(passed.map(Gate.Passed::rows).stream().toList());
        List<WrittenRows> rejects =
                new ArrayList<>(passed.map(Gate.Passed::rejects).orElse(List.of()));
        List<LoadedFile> files = Stream.concat(
                        keptReceipts(table, load).stream(), receipts(load.read(), rows, rejects).stream())
                .sorted(Comparator.comparing(LoadedFile::path))
                .toList();
        List<Ingested.Notice> notices =
                new ArrayList<>(ingested.map(Ingested::notices).orElse(List.of()));
        if (passed.isPresent()) {
            new RejectChecks(source, bench).check(files, rejects).ifPresent(notices::add);
        }
        boolean onlyAdds = !load.kept().isEmpty()
                && table.state()
                        .receipt(slice)
                        .filter(receipt -> receipt.files().size() == load.kept().size())
                        .isPresent();
        TableSnapshot quarantine = workspace.lake().snapshot(source.name().rejects());
        if (!onlyAdds) {
            kept(table, load).ifPresent(kept -> rows.add(bench.write(kept)));
            kept(quarantine, load).ifPresent(kept -> rejects.add(bench.write(kept)));
        }
        Written written = Written.of(
                slice,
                new Receipt.Delivered(source.shape(workspace.zone()), files),
                Portion.of(slice, rows),
                onlyAdds ? table.files(slice) : List.of());
        Schema schema = passed.map(gated -> gated.rows().schema())
                .orElse(table.definition().fileSchema());
        return new Loaded(
                new Product(
                        written,
                        written.rejects(rejects, onlyAdds ? quarantine.files(slice) : List.of()),
                        schema,
                        passed.map(Gate.Passed::unmet).orElse(Map.of()),
                        load.reason()),
                ingested,
                notices);
    }

    private Ingested readLanded(SourcePlan.Load load, JsonNode settled, Supplier<Optional<Relation>> stored) {
        Lister lister = workspace.lister();

        Runnable requireSettled = () -> load.read().stream()
                .filter(file -> !lister.isUnchanged(file))
                .findFirst()
                .ifPresent(file -> {
                    throw new Unsettled(file.location());
                });
        Ingested ingested;
        try (Holdings holdings = new Holdings()) {
            ingested = read(load, lister.hold(load.read(), holdings), settled, stored);
        } catch (Failure e) {
            requireSettled.run();
            throw e;
        }
        requireSettled.run();
        return ingested;
    }

    private Ingested read(
            SourcePlan.Load load,
            SortedMap<String, Path> files,
            JsonNode settled,
            Supplier<Optional<Relation>> stored) {
        return Erasures.of(table(), source)
                .filter(
                        bench,
                        new DeliveryReader(bench.embedded(), bench.scratch(), workspace.zone())
                                .read(new Delivery(source, load.slice(), files, settled, stored, kept(table(), load))));
    }

    /** The stored rows of the files that stay. */
    private Optional<Relation> kept(TableSnapshot table, SourcePlan.Load load) {
        if (load.kept().isEmpty() || table.files(load.slice()).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(bench.scan(table, table.files(load.slice()))
                .where("_file IN ("
                        + Sql.texts(load.kept().stream().map(LoadedFile::path).toList()) + ")")
                .as(table.definition().fileSchema()));
    }

    private List<LoadedFile> receipts(List<LandedFile> files, List<WrittenRows> rows, List<WrittenRows> rejects) {
        Map<String, Long> rowCounts = counts(files, rows);
        Map<String, Long> rejectCounts = counts(files, rejects);
        Function<String, Hours> hours = hours(rows.stream().map(bench::scan).findFirst());
        return files.stream()
                .map(file -> new LoadedFile(
                        file,
                        Digest.fresh(),
                        rowCounts.getOrDefault(file.path(), 0L),
                        rejectCounts.getOrDefault(file.path(), 0L),
                        hours.apply(file.path())))
                .toList();
    }

    /** Under another time zone or {@code event_time}, the rows that stay have their events in other hours. */
    private List<LoadedFile> keptReceipts(TableSnapshot table, SourcePlan.Load load) {
        if (source.eventTime().isEmpty()
                || table.state()
                        .receipt(load.slice())
                        .filter(receipt -> receipt.hasOtherSettingsThan(source.shape(workspace.zone())))
                        .isEmpty()) {
            return load.kept();
        }
        Function<String, Hours> hours = hours(kept(table, load));
        return load.kept().stream()
                .map(file -> new LoadedFile(
                        file.file(), Digest.fresh(), file.rows(), file.rejected(), hours.apply(file.path())))
                .toList();
    }

    /** For each file, the hours in which these rows of it have events. */
    private Function<String, Hours> hours(Optional<Relation> rows) {
        Map<String, List<Long>> quarters = new HashMap<>();
        source.eventTime()
                .ifPresent(column -> rows.ifPresent(events -> bench.session()
                        .query(
                                "SELECT DISTINCT _file, CAST(floor(epoch(%s) / %s) AS BIGINT) AS quarter FROM %s WHERE %1$s IS NOT NULL"
                                        .formatted(
                                                InputRows.time(column, events.schema()),
                                                Hours.QUARTER_SECONDS,
                                                events.from()))
                        .forEach(row -> quarters.computeIfAbsent(row.text(0), path -> new ArrayList<>())
                                .add(row.number(1)))));
        return path -> Hours.ofQuarters(quarters.getOrDefault(path, List.of()), workspace.zone());
    }

    private Map<String, Long> counts(List<LandedFile> files, List<WrittenRows> written) {
        if (files.size() == 1) {
            return Map.of(
                    files.get(0).path(),
                    written.stream().mapToLong(WrittenRows::rows).sum());
        }
        return written.stream()
                .flatMap(
                        file -> bench
                                .session()
                                .query("SELECT _file, count(*) FROM "
                                        + bench.scan(file).from() + " GROUP BY 1")
                                .stream())
                .collect(toMap(row -> row.text(0), row -> row.number(1), Long::sum));
    }
}
