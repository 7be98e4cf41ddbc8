package dev.varve.ingest;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.QueryFailure;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.typing.Misfit;
import dev.varve.ingest.typing.Slot;
import dev.varve.ingest.typing.Surprise;
import dev.varve.project.Intake;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.value.Failure;
import dev.varve.value.Relation;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.WrittenRows;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Writes a delivery as Parquet, under columns that are decided. */
final class Converter {
    /** From this many bytes, a file is converted by all cores, at the price of holding its rows; up to a total that memory can bear. */
    private static final long WORTH_HOLDING = 32L << 20;

    private static final long MOST_HELD = 512L << 20;

    private final Source source;
    private final Survey survey;
    private final RowLayout layout;
    private final EmbeddedSession session;
    private final Scratch scratch;
    private final List<Ingested.Notice> notices = new ArrayList<>();

    private long held;

    Converter(Source source, Survey survey, EmbeddedSession session, Scratch scratch) {
        this.source = source;
        this.survey = survey;
        this.layout = new RowLayout(source, survey.typing());
        this.session = session;
        this.scratch = scratch;
    }

    /**
     * @param byEngine the files that the engine should read itself, if it can
     * @throws Surprise if it could not, or if a row that the survey did not see does not fit
     */
    Ingested convert(List<OpenFile> files, Set<String> byEngine, Optional<Relation> kept) throws IOException {
        try (JsonLines staged = new JsonLines(scratch, layout.schema());
                JsonLines rejects = new JsonLines(scratch, SystemColumns.REJECTS);
                Scratch copies = scratch.folder()) {
            List<String> selects = new ArrayList<>();
            for (OpenFile file : files) {
                Optional<String> select = byEngine.contains(file.path()) ? bulk(file, copies) : Optional.empty();
                select.ifPresentOrElse(selects::add, () -> stage(file, staged, rejects));
                file.content().warnings().forEach(warning -> notices.add(new Ingested.Notice(file.path(), warning)));
            }
            boolean inBulk = !selects.isEmpty();
            if (!staged.isEmpty() || !inBulk) {
                selects.add(staged.rows().select());
            }
            WrittenRows rows;
            try {
                rows = session.write(
                        new Relation(Sql.union(selects), layout.schema())
                                .with(SystemColumns.INSERTED_AT, Sql.literal(Instant.now())),
                        scratch);
            } catch (QueryFailure e) {
                throw inBulk ? new Surprise() : e;
            }
            if (source.hasUniqueKey()) {
                rows = new RepeatedKeys(source, session, scratch).remove(rows, kept, files, rejects);
            }
            notices.addAll(survey.notices());
            return new Ingested(
                    rows,
                    rejects.isEmpty() ? List.of() : List.of(session.write(rejects.rows(), scratch)),
                    survey.typing().settled(),
                    survey.typing().formerNames(),
                    notices);
        }
    }

    private Optional<String> bulk(OpenFile file, Scratch copies) {
        return OpenFile.reading(file.path(), () -> file.content().bulk(copies)).flatMap(bulk -> {
            List<Slot> slots = survey.typing().match(bulk.names());
            Optional<Relation> rows = layout.select(bulk, slots, file.path());
            rows.ifPresent(found -> checkDrift(file, slots));
            return rows.map(found -> counted(found, file).select());
        });
    }

    private Relation counted(Relation rows, OpenFile file) {
        if (file.size() < WORTH_HOLDING || held + file.size() > MOST_HELD) {
            return rows.with(SystemColumns.ROW, "row_number() OVER ()");
        }
        held += file.size();
        try {
            return session.holdCounted(rows, SystemColumns.ROW);
        } catch (QueryFailure e) {
            throw new Surprise();
        }
    }

    private void checkDrift(OpenFile file, Collection<Slot> present) {
        new Drift(source, survey.typing(), file.path())
                .check(present)
                .forEach(warning -> notices.add(new Ingested.Notice(file.path(), warning)));
    }

    private void stage(OpenFile file, JsonLines staged, JsonLines rejects) {
        Staging staging = new Staging(file, staged, rejects);
        file.content().header().ifPresent(staging::slots);
        file.visit(staging);
        if (!staging.present.isEmpty()) {
            checkDrift(file, staging.present);
        }
        if (staging.records == 0) {
            notices.add(new Ingested.Notice(file.path(), Ingested.NO_ROWS));
        }
        if (staging.ragged > 0) {
            notices.add(
                    new Ingested.Notice(
                            file.path(),
                            "has rows with too few or too many fields. Missing ones are null, and extra ones are in _rescued."));
        }
    }

    /** Takes a file's records one by one, each to the rows or to the rejects. */
    private final class Staging implements OpenFile.Visitor {
        private final OpenFile file;
        private final JsonLines staged;
        private final JsonLines rejects;
        private final Set<Slot> present = new LinkedHashSet<>();
        private List<String> names = List.of();
        private List<Slot> slots = List.of();
        private long records;
        private long ragged;

        Staging(OpenFile file, JsonLines staged, JsonLines rejects) {
            this.file = file;
            this.staged = staged;
            this.rejects = rejects;
        }

        List<Slot> slots(List<String> others) {
            if (!others.equals(names)) {
                slots = survey.typing().match(others);
                names = others;
                present.addAll(slots);
            }
            return slots;
        }

        @Override
        public boolean visit(FileRow row) throws IOException {
            records++;
            Optional<Misfit> misshapen = RowLayout.misshapen(row, source.intake());
            if (misshapen.isPresent()) {
                reject(row, misshapen.get());
                return true;
            }
            try {
                staged.add(layout.convert(row, slots(row.names()), file.path()));
                ragged += row.cells().size() == row.names().size() ? 0 : 1;
            } catch (Misfit misfit) {
                if (!survey.isComplete()) {
                    throw new Surprise();
                }
                reject(row, misfit);
            }
            return true;
        }

        private void reject(FileRow row, Misfit misfit) throws IOException {
            Converter.reject(source, file, row, misfit, rejects);
        }
    }

    static void reject(Source source, OpenFile file, FileRow row, Misfit misfit, JsonLines rejects) throws IOException {
        if (source.intake().onBadRow() == Intake.OnBadRow.FAIL) {
            throw new Failure("%s, %s: %s %sset on_bad_row: quarantine."
                    .formatted(file.path(), row.place(), misfit.getMessage(), misfit.advice()));
        }
        rejects.add(file.path(), row.number(), misfit.getMessage(), row.raw().get());
    }
}
