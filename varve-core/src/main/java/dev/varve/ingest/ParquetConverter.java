package dev.varve.ingest;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.QueryFailure;
import dev.varve.error.Failure;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.format.ValueShape;
import dev.varve.ingest.typing.BadRow;
import dev.varve.ingest.typing.SampleMismatch;
import dev.varve.ingest.typing.SourceColumn;
import dev.varve.parquet.ParquetOutput;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.storage.Scratch;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Writes a delivery as Parquet, under columns that are decided. */
final class ParquetConverter {
    /** A file of this size or more is held in a table, so that all cores can convert it. {@link #MOST_HELD} limits the total. */
    private static final long WORTH_HOLDING = 32L << 20;

    private static final long MOST_HELD = 512L << 20;

    private final Source source;
    private final ColumnSurvey survey;
    private final RowLayout layout;
    private final EmbeddedSession session;
    private final Scratch scratch;
    private final Clock clock;
    private final List<IngestResult.FileWarning> notices = new ArrayList<>();

    private long held;

    ParquetConverter(Source source, ColumnSurvey survey, EmbeddedSession session, Scratch scratch, Clock clock) {
        this.clock = clock;
        this.source = source;
        this.survey = survey;
        this.layout = new RowLayout(source, survey.inference());
        this.session = session;
        this.scratch = scratch;
    }

    /**
     * @param byEngine the files that the engine should read itself, if it can
     * @throws SampleMismatch if it could not, or if a row that the survey did not see does not fit
     */
    IngestResult convert(List<DeliveryFile> files, Set<String> byEngine, Optional<Relation> kept) throws IOException {
        try (StagedRows staged = new StagedRows(scratch, layout.schema());
                StagedRows rejects = new StagedRows(scratch, SystemColumns.REJECTS);
                Scratch copies = scratch.folder()) {
            List<String> selects = new ArrayList<>();
            for (DeliveryFile file : files) {
                Optional<String> select = byEngine.contains(file.path()) ? bulk(file, copies) : Optional.empty();
                select.ifPresentOrElse(selects::add, () -> stage(file, staged, rejects));
                Stream.concat(file.notes().warnings().stream(), survey.inference().takeWarnings().stream())
                        .forEach(warning -> notices.add(new IngestResult.FileWarning(file.path(), warning)));
            }
            boolean inBulk = !selects.isEmpty();
            if (!staged.isEmpty() || !inBulk) {
                selects.add(staged.rows().select());
            }
            ParquetOutput rows;
            try {
                rows = session.write(
                        new Relation(Sql.union(selects), layout.schema())
                                .with(SystemColumns.INSERTED_AT, Sql.literal(clock.instant())),
                        scratch);
            } catch (QueryFailure e) {
                throw inBulk ? new SampleMismatch() : e;
            }
            if (source.hasUniqueKey()) {
                rows = new DuplicateKeys(source, session, scratch).remove(rows, kept, files, rejects);
            }
            notices.addAll(survey.notices());
            return new IngestResult(
                    rows,
                    rejects.isEmpty() ? List.of() : List.of(session.write(rejects.rows(), scratch)),
                    survey.inference().settled(),
                    survey.inference().readings(),
                    survey.inference().formerNames(),
                    notices);
        }
    }

    private Optional<String> bulk(DeliveryFile file, Scratch copies) {
        return DeliveryFile.reading(file.path(), () -> file.content().bulk(copies))
                .flatMap(bulk -> {
                    List<SourceColumn> columns = survey.inference().match(bulk.names());
                    Optional<Relation> rows = layout.select(bulk, columns, file.path());
                    rows.ifPresent(found -> checkDrift(file, columns));
                    return rows.map(found -> counted(found, file).select());
                });
    }

    private Relation counted(Relation rows, DeliveryFile file) {
        if (file.size() < WORTH_HOLDING || held + file.size() > MOST_HELD) {
            return rows.with(SystemColumns.ROW, "row_number() OVER ()");
        }
        held += file.size();
        try {
            return session.holdCounted(rows, SystemColumns.ROW);
        } catch (QueryFailure e) {
            throw new SampleMismatch();
        }
    }

    private void checkDrift(DeliveryFile file, Collection<SourceColumn> present) {
        new SchemaDrift(source, survey.inference(), file.path())
                .check(present)
                .forEach(warning -> notices.add(new IngestResult.FileWarning(file.path(), warning)));
    }

    private void stage(DeliveryFile file, StagedRows staged, StagedRows rejects) {
        Staging staging = new Staging(file, staged, rejects);
        file.content().header().ifPresent(header -> staging.present.addAll(staging.columns(header)));
        file.visit(staging);
        if (!staging.present.isEmpty()) {
            checkDrift(file, staging.present);
        }
        if (staging.records == 0) {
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
        private boolean counted;
        private long records;
        private long ragged;

        Staging(DeliveryFile file, StagedRows staged, StagedRows rejects) {
            this.file = file;
            this.staged = staged;
            this.rejects = rejects;
        }

        List<SourceColumn> columns(List<String> others) {
            if (!others.equals(names)) {
                columns = survey.inference().match(others);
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
                if (!survey.isComplete()) {
                    throw new SampleMismatch();
                }
                reject(row, badRow);
            }
            return true;
        }

        private void reject(FileRow row, BadRow badRow) throws IOException {
            boolean fails = source.intake().onBadRow() == IntakeSettings.OnBadRow.FAIL;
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
        if (source.intake().onBadRow() == IntakeSettings.OnBadRow.FAIL) {
            throw new BadRowFailure(
                    "%s, %s: %s".formatted(file.path(), row.place(), badRow.getMessage()), badRow.advice());
        }
        rejects.add(file.path(), row.number(), badRow.getMessage(), row.raw().get());
    }
}
