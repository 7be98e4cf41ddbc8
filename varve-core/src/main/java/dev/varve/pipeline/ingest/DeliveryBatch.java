package dev.varve.pipeline.ingest;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Small deliveries with the same columns. Java reads each as it would alone, and one statement writes them all. */
public final class DeliveryBatch implements AutoCloseable {
    /** Beyond this many records in a file, the engine's own pass is the quicker. */
    private static final long MOST_RECORDS = 5_000;

    private record Staged(
            int position, Delivery delivery, ColumnSurvey survey, List<IngestResult.FileWarning> notices) {}

    private record Staging(Schema columns, StagedRows rows, StagedRows rejects) {}

    private final DeliveryReader reader;
    private final Map<Slice, Staged> staged = new LinkedHashMap<>();
    private @Nullable Staging staging;
    private int positions;

    public DeliveryBatch(DeliveryReader reader) {
        this.reader = reader;
    }

    /**
     * Reads a delivery, unless it is too large or has other columns than the first.
     *
     * @return the columns as it leaves them
     */
    public List<SettledColumn> add(Delivery delivery, SortedMap<String, Path> files) {
        EmbeddedSession session = (EmbeddedSession) reader.session();
        LocalPasses passes = new LocalPasses(delivery, files, session, reader.scratch(), reader.scratch());
        ColumnSurvey survey = passes.survey(MOST_RECORDS);
        if (!survey.isComplete()) {
            return delivery.settled();
        }
        reader.decide(survey, delivery, Words.list(files.keySet()));
        Schema columns = new RowLayout(delivery.source(), survey.inference()).schema();
        try {
            if (staging == null) {
                staging = new Staging(columns, open(columns), open(SystemColumns.REJECTS));
            }
            if (staging.columns.equals(columns)) {
                int position = positions++;
                staging.rows.endWith(position);
                staging.rejects.endWith(position);
                List<IngestResult.FileWarning> notices = new ParquetConverter(
                                delivery.source(), survey.inference(), session, reader.scratch())
                        .stage(passes.files(), survey::extent, BulkPass.Result.NOTHING, staging.rows, staging.rejects);
                staged.put(delivery.slice(), new Staged(position, delivery, survey, notices));
            }
        } catch (IOException e) {
            throw Failure.cannot("write the rows of " + Words.list(files.keySet()), e);
        }
        return survey.inference().settled();
    }

    private StagedRows open(Schema columns) throws IOException {
        return new StagedRows(reader.scratch(), columns.plus(List.of(BatchRows.POSITION)));
    }

    /** Takes back a delivery whose files have changed meanwhile. */
    public void remove(Slice slice) {
        staged.remove(slice);
    }

    /** Returns the deliveries that have been read, less those in which a key comes twice. */
    public Map<Slice, IngestResult> write() {
        if (staging == null || staged.isEmpty()) {
            return Map.of();
        }
        EngineSession session = reader.session();
        List<String> order = List.of(SystemColumns.FILE.name(), SystemColumns.ROW.name());
        List<ParquetOutput> rows;
        List<ParquetOutput> rejects;
        try {
            rows = BatchRows.write(
                    session,
                    staging.rows
                            .rows()
                            .withSortedMaps()
                            .with(
                                    SystemColumns.INSERTED_AT,
                                    Sql.literal(reader.clock().instant())),
                    positions,
                    order,
                    reader.scratch());
            rejects = staging.rejects.isEmpty()
                    ? List.of()
                    : BatchRows.write(session, staging.rejects.rows(), positions, order, reader.scratch());
        } catch (IOException e) {
            throw Failure.cannot("write the rows of " + Slice.fold(staged.keySet()), e);
        }
        List<Staged> all = List.copyOf(staged.values());
        List<ParquetOutput> resolved = all.stream()
                .map(each -> new RepeatedHour(each.delivery, session, reader.scratch())
                        .resolve(
                                rows.get(each.position), each.survey.inference().localTimes()))
                .toList();
        Source source = all.get(0).delivery.source();
        Set<Integer> broken = source.hasUniqueKey()
                ? BatchRows.withBrokenKey(
                        session,
                        BatchRows.written(session, resolved),
                        source.rules().key())
                : Set.of();
        Map<Slice, IngestResult> results = new LinkedHashMap<>();
        for (int i = 0; i < all.size(); i++) {
            Staged each = all.get(i);
            if (!broken.contains(i)) {
                List<ParquetOutput> own = rejects.stream()
                        .skip(each.position)
                        .limit(1)
                        .filter(some -> some.rows() > 0)
                        .toList();
                results.put(
                        each.delivery.slice(), DeliveryReader.result(each.survey, resolved.get(i), own, each.notices));
            }
        }
        return results;
    }

    @Override
    public void close() {
        if (staging != null) {
            IOUtils.closeQuietly(staging.rows, staging.rejects);
        }
    }
}
