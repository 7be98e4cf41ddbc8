package dev.varve.pipeline.load;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.Row;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.project.Archives;
import dev.varve.project.Source;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects what is to be said of a source's loads, and says it once they are committed. */
final class LoadNotices {
    private final RunContext run;
    private final Source source;
    private final List<IngestResult.FileWarning> notices = new ArrayList<>();
    private final Set<String> absent = new TreeSet<>();
    private final Set<Slice> withAbsent = new TreeSet<>();
    private final Set<Slice> loadedSlices = new TreeSet<>();

    /** Whether every file so far has ended in a line end. It is empty before the first. */
    private Optional<Boolean> alwaysEnded;

    LoadNotices(RunContext run, Source source) {
        this.run = run;
        this.source = source;
        this.alwaysEnded =
                table().state().loadedFiles().map(file -> !file.unended()).reduce(Boolean::logicalAnd);
    }

    private TableSnapshot table() {
        return run.catalog().snapshot(source.name());
    }

    void add(DeliveryLoader.Loaded loaded) {
        loadedSlices.add(loaded.result().slice());
        loaded.notices().stream()
                .filter(notice -> !notice.text().equals(IngestResult.NO_ROWS)
                        || source.feed().filter(feed -> !feed.isWhole()).isEmpty())
                .forEach(notices::add);
        loaded.ingested().ifPresent(read -> {
            List<String> unended = read.unended().stream()
                    .filter(path -> Archives.landed(path).equals(path))
                    .toList();
            unended.stream()
                    .filter(any -> alwaysEnded.orElse(false))
                    .forEach(
                            path -> notices.add(
                                    new IngestResult.FileWarning(
                                            path,
                                            "has no line end after its last row, as all earlier files had, so it may be cut off. Check that row.")));
            alwaysEnded = Optional.of(unended.isEmpty() && alwaysEnded.orElse(true));
            if (!read.sometimesAbsent().isEmpty()) {
                absent.addAll(read.sometimesAbsent());
                withAbsent.add(loaded.result().slice());
            }
        });
    }

    /** @param committed false if the loads have come to nothing */
    void flush(boolean committed) {
        notices.stream().filter(any -> committed).forEach(notice -> run.runLog().addFileWarning(source.name(), notice));
        notices.clear();
    }

    void finish() {
        TableSnapshot table = table();
        warnOfCleared(table);
        if (source.deliversEverything() && !source.landing().files().columns().isEmpty()) {
            loadedSlices.forEach(slice -> warnOfLacking(table, slice));
        }
    }

    /** Warns where a whole delivery has no file for a value in the paths, such as a company, which the one before had. */
    private void warnOfLacking(TableSnapshot table, Slice slice) {
        Optional<Receipt> before =
                Optional.ofNullable(table.state().receipts().lowerEntry(slice)).map(Map.Entry::getValue);
        Set<String> lacking = new TreeSet<>(before.map(this::pathValues).orElse(List.of()));
        table.state()
                .receipt(slice)
                .map(this::pathValues)
                .ifPresentOrElse(values -> values.forEach(lacking::remove), lacking::clear);
        if (!lacking.isEmpty()) {
            run.runLog()
                    .warn(
                            "%s: the delivery of %s has no file for %s, as the one before had. Until one comes, readers see those rows as deleted. To wait for it, set ready."
                                    .formatted(source.name(), slice, Words.list(List.copyOf(lacking))));
        }
    }

    private List<String> pathValues(Receipt receipt) {
        return receipt.files().stream()
                .map(file -> String.join(
                        "/", source.landing().files().values(file.file().location())))
                .filter(value -> !value.isEmpty())
                .toList();
    }

    /** Warns where a change has left out a field in which its key had a value. */
    private void warnOfCleared(TableSnapshot table) {
        List<String> columns = absent.stream().filter(table.schema()::has).toList();
        List<String> cleared = columns.isEmpty()
                ? List.of()
                : run.work(source, context -> cleared(context.shuffling(), table, columns));
        if (!cleared.isEmpty()) {
            run.runLog()
                    .warn(
                            "%s: a change lacks %s, where its key had a value, so that is now null. If a change holds only the fields that have changed, set absent: keep. If not, set absent: clear."
                                    .formatted(source.name(), Words.list(cleared)));
        }
    }

    private List<String> cleared(QueryContext context, TableSnapshot table, List<String> columns) {
        List<String> key = source.rules().key();
        String deletes = Stream.concat(
                        Stream.of(table.schema().has(SystemColumns.OP.name()) ? "_op = 'D'" : "false"),
                        source.rules().deleteWhen().map(Sql::group).stream())
                .collect(joining(" OR "));
        Relation rows = context.scan(table, table.files())
                .matching(context.scan(table, table.files(List.copyOf(withAbsent))), key);
        String isNew = "_slice IN (%s) AND (%s) IS NOT TRUE"
                .formatted(withAbsent.stream().map(Sql::literal).collect(joining(", ")), deletes);
        Row found = context.session()
                .query(
                        "SELECT %s FROM (SELECT %s FROM %s WINDOW came AS (PARTITION BY %s ORDER BY _slice, %s, _row)) AS changes"
                                .formatted(
                                        columns.stream()
                                                .map(column -> "count(%s)".formatted(Sql.name(column)))
                                                .collect(joining(", ")),
                                        columns.stream()
                                                .map(column ->
                                                        "CASE WHEN %s IS NULL AND %s AND lag(%1$s) OVER came IS NOT NULL THEN 1 END AS %1$s"
                                                                .formatted(Sql.name(column), isNew))
                                                .collect(joining(", ")),
                                        rows.from(),
                                        Sql.names(key),
                                        TextOrder.ofFiles()))
                .get(0);
        return IntStream.range(0, columns.size())
                .filter(i -> found.number(i) > 0)
                .mapToObj(columns::get)
                .toList();
    }
}
