package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.Cursor;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.pipeline.ingest.typing.SampleMismatch;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The engine's one pass over a delivery's large files. It converts the ordinary rows, and sets the others aside, so that a bad row costs only its own work.
 * Their numbers are those that the written rows lack.
 */
final class BulkPass {
    /** A file of this size or more is held in a table, so that all cores can convert it. {@link #MOST_HELD} limits the total. */
    private static final long WORTH_HOLDING = 32L << 20;

    private static final long MOST_HELD = 512L << 20;

    /** The engine buffers each file of a statement, and holds all rows back that come before their turn. So a statement takes files only up to this size. */
    private static final long PER_STATEMENT = 48L << 20;

    private static final long BUFFERS_OF_A_FILE = 1L << 20;

    /** The rows that are set aside are kept in memory. Beyond these limits, Java reads the whole delivery. */
    private static final int MOST_ASIDE = 20_000;

    private static final long MOST_CHARACTERS_ASIDE = 1L << 24;

    /**
     * One file's part.
     *
     * @param converted the query, which stands for all that was decided about its columns
     */
    record Part(RowFile.Bulk bulk, Relation converted, List<FileRow> aside) {}

    /** @param parts by the files' paths */
    record Result(Optional<ParquetOutput> rows, Map<String, Part> parts) {
        static final Result NOTHING = new Result(Optional.empty(), Map.of());

        Map<String, List<FileRow>> aside() {
            return parts.entrySet().stream()
                    .filter(part -> !part.getValue().aside.isEmpty())
                    .collect(toMap(Map.Entry::getKey, part -> part.getValue().aside));
        }

        /** Returns whether the engine would have done just the same under these columns. */
        boolean holdsUnder(Source source, SchemaInference inference) {
            return parts.entrySet().stream()
                    .allMatch(part -> select(source, inference, part.getValue().bulk, part.getKey())
                            .equals(Optional.of(part.getValue().converted)));
        }
    }

    private final Source source;
    private final SchemaInference inference;
    private final EmbeddedSession session;
    private final Scratch scratch;
    private long held;
    private long rowsAside;
    private long charactersAside;

    BulkPass(Source source, SchemaInference inference, EmbeddedSession session, Scratch scratch) {
        this.source = source;
        this.inference = inference;
        this.session = session;
        this.scratch = scratch;
    }

    /**
     * @param isSurveyed whether all values have been. If the engine then meets what it cannot set aside, it leaves all files to Java
     * @throws SampleMismatch if they have not, and it does
     */
    Result run(List<DeliveryFile> files, boolean isSurveyed, Instant now) {
        try {
            return run(files, now);
        } catch (SampleMismatch e) {
            if (!isSurveyed) {
                throw e;
            }
            return Result.NOTHING;
        }
    }

    private Result run(List<DeliveryFile> files, Instant now) {
        boolean padded = source.intake().drift().quarantinesBadRows()
                || source.intake().drift().allowsRaggedRows();
        try {
            try {
                return run(files, now, padded);
            } catch (QueryFailure e) {
                // DuckDB pads no rows in a file with line breaks within quotes.
                if (padded && Failure.messageOf(e).contains("null_padding")) {
                    return run(files, now, false);
                }
                throw e;
            }
        } catch (QueryFailure e) {
            throw new SampleMismatch();
        }
    }

    private Result run(List<DeliveryFile> files, Instant now, boolean padded) {
        Map<String, Part> parts = new HashMap<>();
        List<ParquetOutput> written = new ArrayList<>();
        List<DeliveryFile> some = new ArrayList<>();
        long size = 0;
        for (DeliveryFile file : files) {
            some.add(file);
            size += Math.max(file.size(), BUFFERS_OF_A_FILE);
            if (size >= PER_STATEMENT || file.equals(files.get(files.size() - 1))) {
                write(some, now, padded, parts).ifPresent(written::add);
                some.clear();
                size = 0;
            }
        }
        return new Result(Optional.of(written).filter(all -> !all.isEmpty()).map(ParquetOutput::of), parts);
    }

    /** @param parts gets those of these files that the engine can convert */
    private Optional<ParquetOutput> write(
            List<DeliveryFile> files, Instant now, boolean padded, Map<String, Part> parts) {
        Map<DeliveryFile, String> counters = new LinkedHashMap<>();
        List<String> selects = new ArrayList<>();
        try (Scratch copies = scratch.folder()) {
            for (DeliveryFile file : files) {
                DeliveryFile.reading(file.path(), () -> file.content().bulk(copies, padded))
                        .ifPresent(bulk -> select(source, inference, bulk, file.path())
                                .ifPresent(converted -> {
                                    String counter = session.newCounter();
                                    parts.put(file.path(), new Part(bulk, converted, new ArrayList<>()));
                                    counters.put(file, counter);
                                    selects.add(
                                            ordinary(converted, file, counter).select());
                                }));
            }
            if (selects.isEmpty()) {
                return Optional.empty();
            }
            ParquetOutput rows = session.write(
                    new Relation(Sql.union(selects), new RowLayout(source, inference).schema())
                            .withSortedMaps()
                            .with(SystemColumns.INSERTED_AT, Sql.literal(now)),
                    SystemColumns.FILE,
                    counters.keySet().stream().map(DeliveryFile::path).collect(toSet()),
                    scratch);
            counters.forEach((file, counter) -> setAside(
                    file,
                    rows,
                    session.query("SELECT " + counter).get(0).number(0) - 1,
                    requireNonNull(parts.get(file.path())).aside));
            return Optional.of(rows);
        }
    }

    private static Optional<Relation> select(Source source, SchemaInference inference, RowFile.Bulk bulk, String file) {
        try {
            List<SourceColumn> columns = inference.match(bulk.names());
            // JSON's records may spell one key in several ways, and then each record decides which column that is.
            return bulk.origin() == Cell.Origin.JSON
                            && bulk.names().stream()
                                            .map(ColumnNames::fold)
                                            .distinct()
                                            .count()
                                    < columns.size()
                    ? Optional.empty()
                    : new RowLayout(source, inference).select(bulk, columns, file);
        } catch (BadRow e) {
            return Optional.empty();
        }
    }

    /** Numbers the rows, and then leaves out and counts the doubtful ones. */
    private Relation ordinary(Relation converted, DeliveryFile file, String counter) {
        String doubtful = RowLayout.DOUBTFUL.name();
        String tooMany =
                "CASE WHEN %s > %s THEN error('too many unusual rows') ELSE false END".formatted(counter, MOST_ASIDE);
        Relation counted;
        if (file.size() < WORTH_HOLDING || held + file.size() > MOST_HELD) {
            counted = converted.with(SystemColumns.ROW, "row_number() OVER ()");
        } else {
            held += file.size();
            counted = session.holdCounted(
                            converted.only(name -> !name.equals(SystemColumns.FILE.name())), SystemColumns.ROW)
                    .with(SystemColumns.FILE, Sql.text(file.path()));
        }
        return counted.where("CASE WHEN %s THEN %s ELSE true END".formatted(Sql.name(doubtful), tooMany))
                .as(new RowLayout(source, inference).schema());
    }

    private void setAside(DeliveryFile file, ParquetOutput written, long count, List<FileRow> aside) {
        rowsAside += count;
        if (count == 0) {
            return;
        }
        if (rowsAside > MOST_ASIDE) {
            throw new SampleMismatch();
        }
        List<Long> numbers =
                session
                        .query("""
                WITH kept AS (SELECT _row FROM %s WHERE _file = %s)
                SELECT n FROM range(1, (SELECT count(*) FROM kept) + %s) AS t(n) ANTI JOIN kept ON n = _row ORDER BY n""".formatted(session.scan(Scan.of(written)).from(), Sql.text(file.path()), count + 1))
                        .stream()
                        .map(row -> row.number(0))
                        .toList();
        DeliveryFile.reading(file.path(), () -> {
            try (Cursor<FileRow> rows = file.content().rows(numbers)) {
                for (FileRow row = rows.next();
                        row != null && charactersAside <= MOST_CHARACTERS_ASIDE;
                        row = rows.next()) {
                    aside.add(row);
                    charactersAside += row.raw().get().length();
                }
            }
            return aside;
        });
        if (aside.size() != count) {
            throw new SampleMismatch();
        }
    }
}
