package dev.varve.pipeline.ingest;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.ValueShape;
import dev.varve.pipeline.ingest.typing.BadRow;
import dev.varve.pipeline.ingest.typing.SampleMismatch;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes a delivery as Parquet, under columns that are decided. */
final class ParquetConverter {

    /** @param rejects none if there are none */
    record Written(ParquetOutput rows, Optional<ParquetOutput> rejects, List<IngestResult.FileWarning> notices) {}

    private final Source source;
    private final SchemaInference inference;
    private final RowLayout layout;
    private final EmbeddedSession session;
    private final Scratch scratch;

    private final List<IngestResult.FileWarning> notices = new ArrayList<>();

    ParquetConverter(Source source, SchemaInference inference, EmbeddedSession session, Scratch scratch) {
        this.source = source;
        this.inference = inference;
        this.layout = new RowLayout(source, inference);
        this.session = session;
        this.scratch = scratch;
    }

    /**
     * @param surveyed for each file's path
     * @param bulk what the engine has converted already. The rows that it set aside count as surveyed
     * @throws SampleMismatch if a row does not fit, and the rest of the delivery may yet make it fit
     */
    Written convert(
            List<DeliveryFile> files,
            Function<String, ColumnSurvey.Extent> surveyed,
            BulkPass.Result bulk,
            Instant now) {
        try (StagedRows staged = new StagedRows(scratch, layout.schema());
                StagedRows rejects = new StagedRows(scratch, SystemColumns.REJECTS)) {
            stage(files, surveyed, bulk, staged, rejects);
            List<ParquetOutput> parts = new ArrayList<>(bulk.rows().stream().toList());
            if (!staged.isEmpty() || parts.isEmpty()) {
                parts.add(session.write(
                        staged.rows().withSortedMaps().with(SystemColumns.INSERTED_AT, Sql.literal(now)), scratch));
            }
            return new Written(
                    ParquetOutput.of(parts),
                    rejects.isEmpty() ? Optional.empty() : Optional.of(session.write(rejects.rows(), scratch)),
                    notices);
        } catch (IOException e) {
            throw Failure.cannot(
                    "write the rows of "
                            + Words.list(files.stream().map(DeliveryFile::path).toList()),
                    e);
        }
    }

    /** Converts the rows that the engine has not, and returns the warnings. */
    List<IngestResult.FileWarning> stage(
            List<DeliveryFile> files,
            Function<String, ColumnSurvey.Extent> surveyed,
            BulkPass.Result bulk,
            StagedRows staged,
            StagedRows rejects)
            throws IOException {
        for (DeliveryFile file : files) {
            stage(
                    file,
                    surveyed.apply(file.path()),
                    Optional.ofNullable(bulk.parts().get(file.path())),
                    staged,
                    rejects);
            Stream.concat(file.notes().warnings().stream(), inference.takeWarnings().stream())
                    .forEach(warning -> notices.add(new IngestResult.FileWarning(file.path(), warning)));
        }
        return notices;
    }

    private void checkDrift(DeliveryFile file, Collection<SourceColumn> present) {
        new SchemaDrift(source, inference, file.path())
                .check(present)
                .forEach(warning -> notices.add(new IngestResult.FileWarning(file.path(), warning)));
    }

    private void stage(
            DeliveryFile file,
            ColumnSurvey.Extent extent,
            Optional<BulkPass.Part> bulk,
            StagedRows staged,
            StagedRows rejects)
            throws IOException {
        boolean quarantines = source.intake().drift().quarantinesBadRows();
        boolean surveyed = bulk.isPresent() || extent != ColumnSurvey.Extent.SAMPLE;
        Staging staging = new Staging(
                file, staged, rejects, extent == ColumnSurvey.Extent.ALL_FILES || (quarantines && surveyed));
        file.content().header().ifPresent(header -> staging.present.addAll(staging.columns(header)));
        if (bulk.isEmpty()) {
            file.visit(staging);
        } else {
            staging.present.addAll(staging.columns(bulk.get().bulk().names()));
            for (FileRow row : bulk.get().aside()) {
                staging.visit(row);
            }
        }
        if (!staging.present.isEmpty()) {
            checkDrift(file, staging.present);
        }
        if (staging.records == 0 && bulk.isEmpty()) {
            notices.add(new IngestResult.FileWarning(file.path(), IngestResult.NO_ROWS));
        }
        if (staging.ragged > 0) {
            notices.add(
                    new IngestResult.FileWarning(
                            file.path(),
                            "has rows with too few or too many fields. Missing ones are null, and extra ones are in _rescued."));
        }
    }

    /** Takes a file's records one by one, each to the rows or to the rejects. */
    private final class Staging implements DeliveryFile.Visitor {
        private final DeliveryFile file;
        private final StagedRows staged;
        private final StagedRows rejects;
        private final Set<SourceColumn> present = new LinkedHashSet<>();
        private List<String> names = List.of();
        private List<SourceColumn> columns = List.of();
        private final boolean isFinal;
        private boolean counted;
        private long records;
        private long ragged;

        /** @param isFinal whether a row that does not fit the columns is a bad row for sure */
        Staging(DeliveryFile file, StagedRows staged, StagedRows rejects, boolean isFinal) {
            this.isFinal = isFinal;
            this.file = file;
            this.staged = staged;
            this.rejects = rejects;
        }

        List<SourceColumn> columns(List<String> others) {
            if (!others.equals(names)) {
                columns = inference.match(others);
                names = others;
                counted = false;
            }
            return columns;
        }

        @Override
        public boolean visit(FileRow row) throws IOException {
            records++;
            Optional<BadRow> malformed = RowLayout.malformed(row, source.intake());
            if (malformed.isPresent()) {
                reject(row, malformed.get());
                return true;
            }
            try {
                List<SourceColumn> targets = columns(row.names());
                if (!counted && !row.removes()) {
                    present.addAll(targets);
                    counted = true;
                }
                staged.add(layout.convert(row, targets, file.path()));
                ragged += row.cells().size() == row.names().size() ? 0 : 1;
            } catch (BadRow badRow) {
                if (!isFinal) {
                    throw new SampleMismatch();
                }
                reject(row, badRow);
            }
            return true;
        }

        private void reject(FileRow row, BadRow badRow) throws IOException {
            boolean fails = !source.intake().drift().quarantinesBadRows();
            ParquetConverter.reject(source, file, row, fails ? withAdviceOnItsPlace(row, badRow) : badRow, rejects);
        }

        /** A row at either end of a table is often no row of it. */
        private BadRow withAdviceOnItsPlace(FileRow row, BadRow badRow) {
            if (row.line() == 0
                    || (file.content().header().isEmpty()
                            && source.intake().layouts().isEmpty())) {
                return badRow;
            }
            AtomicLong rowsToEnd = new AtomicLong();
            boolean nearEnd;
            try {
                nearEnd = file.visit(other ->
                        other.number() < row.number() || rowsToEnd.incrementAndGet() <= LoneTexts.MOST_FOOTER_ROWS);
            } catch (Failure e) {
                return badRow;
            }
            String advice = "";
            if (source.intake()
                            .dialect()
                            .escape()
                            .filter(row.raw().get()::contains)
                            .isPresent()
                    && row.cells().size() < row.names().size()) {
                advice = "If its %s is just text, remove escape. "
                        .formatted(source.intake().dialect().escape().orElseThrow());
            } else if (row.raw().get().startsWith("#")) {
                advice = "If it is a comment, set comment: \"#\". ";
            } else if (row.cells().stream().map(ValueShape::of).noneMatch(ValueShape::isValue)
                    && row.number() == 1
                    && row.problem() == null) {
                advice = "If it belongs to the header, set skip_after_header or skip_leading_rows. ";
            } else if (nearEnd
                    && source.delivery() != Source.Delivery.CDC
                    && !(row.cells().size() > 1
                            && ValueShape.of(row.cells().get(0)).isValue())
                    && row.number() > 1
                    && (rowsToEnd.get() == 1 || row.cells().size() < row.names().size())) {
                advice = "If it is a footer, set skip_trailing_rows: %s. "
                        .formatted(source.intake().position().skipTrailingRows() + rowsToEnd.get());
            }
            return new BadRow(Failure.messageOf(badRow), advice + badRow.advice());
        }
    }

    static void reject(Source source, DeliveryFile file, FileRow row, BadRow badRow, StagedRows rejects)
            throws IOException {
        if (!source.intake().drift().quarantinesBadRows()) {
            throw new BadRowFailure(
                    "%s, %s: %s".formatted(file.path(), row.place(), badRow.getMessage()), badRow.advice());
        }
        rejects.add(file.path(), row.number(), badRow.getMessage(), row.raw().get());
    }
}
