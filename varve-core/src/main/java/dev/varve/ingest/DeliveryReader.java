package dev.varve.ingest;

import dev.varve.engine.EmbeddedSession;
import dev.varve.error.Failure;
import dev.varve.ingest.format.FileNotes;
import dev.varve.ingest.format.Formats;
import dev.varve.ingest.typing.AmbiguousFormat;
import dev.varve.ingest.typing.SampleMismatch;
import dev.varve.ingest.typing.SchemaInference;
import dev.varve.ingest.typing.StoredValues;
import dev.varve.project.DeclaredColumn;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.text.Words;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Reads one delivery, whole or not at all.
 *
 * <p>The start of each file suggests the columns, and the rest is converted in one pass that checks every value against them.
 * The rows that it sets aside are surveyed too. Only if they change the columns are all values surveyed first, and then converted. Both ways give the same result.
 */
public record DeliveryReader(EmbeddedSession session, Scratch scratch, ZoneId zone, Clock clock) {
    /** @throws AmbiguousFormat if a column has two readings, which another delivery may decide */
    public IngestResult read(Delivery delivery) {
        if (delivery.source().intake().columns().stream().anyMatch(DeclaredColumn::isZoneless)) {
            session.keepZonelessTimes();
        }
        try {
            try {
                return read(delivery, Formats.EncodingScan.START);
            } catch (DeliveryFile.Undecodable e) {
                return read(delivery, Formats.EncodingScan.WHOLE);
            }
        } catch (IOException e) {
            throw Failure.cannot(
                    "write the rows of " + Words.list(delivery.files().keySet()), e);
        }
    }

    private IngestResult read(Delivery delivery, Formats.EncodingScan encodingScan) throws IOException {
        Source source = delivery.source();
        SchemaInference inference = delivery.newInference(zone);
        List<DeliveryFile> files = new ArrayList<>();
        delivery.files()
                .forEach((path, file) -> files.add(DeliveryFile.open(
                        path,
                        new Formats.Request(
                                file,
                                source,
                                delivery.slice(),
                                inference.known(),
                                encodingScan,
                                new FileNotes(delivery.onDoubt())),
                        session)));
        ColumnSurvey survey = ColumnSurvey.of(source, inference, files, ColumnSurvey.SAMPLE_RECORDS);
        if (!survey.isComplete()) {
            try {
                decide(survey, delivery);
                if (inference.isFirm()) {
                    return convert(delivery, survey, files, survey.large());
                }
            } catch (SampleMismatch | AmbiguousFormat e) {
                // The sample did not decide the columns, so all values are surveyed.
            }
            survey = ColumnSurvey.of(source, delivery.newInference(zone), files, Long.MAX_VALUE);
        }
        decide(survey, delivery);
        try {
            return convert(delivery, survey, files, survey.large());
        } catch (SampleMismatch e) {
            return convert(delivery, survey, files, Set.of());
        }
    }

    private IngestResult convert(Delivery delivery, ColumnSurvey first, List<DeliveryFile> files, Set<String> inBulk)
            throws IOException {
        Source source = delivery.source();
        Instant now = clock.instant();
        BulkPass.Result bulk = new BulkPass(source, first.inference(), session, scratch)
                .run(files.stream().filter(file -> inBulk.contains(file.path())).toList(), now);
        ColumnSurvey survey = first;
        if (!first.isComplete() && !bulk.aside().isEmpty()) {
            survey = ColumnSurvey.of(source, delivery.newInference(zone), files, ColumnSurvey.SAMPLE_RECORDS);
            survey.add(source, files, bulk.aside());
            decide(survey, delivery);
            if (!survey.inference().isFirm() || !bulk.holdsUnder(source, survey.inference())) {
                throw new SampleMismatch();
            }
        }
        return new ParquetConverter(source, survey, session, scratch).convert(files, bulk, delivery.kept(), now);
    }

    private void decide(ColumnSurvey survey, Delivery delivery) {
        String files = Words.list(delivery.files().keySet());
        try {
            survey.inference()
                    .decide(
                            StoredValues.in(session, delivery.stored()),
                            warning -> survey.notices().add(new IngestResult.FileWarning(files, warning)));
            survey.loneTexts()
                    .forEach((file, texts) -> texts.findings()
                            .forEach(finding ->
                                    survey.notices().add(new IngestResult.FileWarning(file, finding.warning()))));
        } catch (AmbiguousFormat e) {
            throw e.in(files);
        }
    }
}
