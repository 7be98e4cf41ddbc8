package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.varve.lake.cluster.Cluster;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.typing.AmbiguousFormat;
import dev.varve.pipeline.ingest.typing.SampleMismatch;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.StoredValues;
import dev.varve.project.Archives;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.text.Words;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads one delivery, whole or not at all.
 *
 * <p>The start of each file suggests the columns, and the rest is converted in one pass that checks every value against them.
 * The rows that it sets aside are surveyed too. Only if they change the columns are all values surveyed first, and then converted. Both ways give the same result.
 */
public record DeliveryReader(EngineSession session, Scratch scratch, Clock clock) {
    /**
     * Reads files on this machine. The session must be an embedded one.
     *
     * @param files where each is, by its path as the source's pattern matched it
     * @throws AmbiguousFormat if a column has two notations, which another delivery may decide
     */
    public IngestResult read(Delivery delivery, SortedMap<String, Path> files) {
        try (Scratch members = files.keySet().stream().anyMatch(Archives::isArchive) ? scratch.folder() : null) {
            return read(
                    delivery,
                    files.keySet(),
                    new LocalPasses(
                            delivery, files, (EmbeddedSession) session, scratch, requireNonNullElse(members, scratch)));
        }
    }

    /** Has the executors read landing files, with the same result. */
    public IngestResult read(Delivery delivery, List<LandedFile> files, Cluster cluster) {
        List<LandedFile> inOrder =
                files.stream().sorted(Comparator.comparing(LandedFile::path)).toList();
        return read(
                delivery,
                inOrder.stream().map(LandedFile::path).toList(),
                new ClusterPasses(delivery.forReading(), inOrder, cluster, session, scratch));
    }

    private IngestResult read(Delivery delivery, Collection<String> paths, Passes passes) {
        Passes.Converted converted = convert(passes, survey -> decide(survey, delivery, Words.list(paths)));
        SchemaInference inference = converted.survey().inference();
        ParquetOutput rows = new RepeatedHour(delivery, session, scratch)
                .resolve(converted.written().rows(), inference.localTimes());
        List<ParquetOutput> rejects =
                new ArrayList<>(converted.written().rejects().stream().toList());
        DuplicateKeys duplicates = new DuplicateKeys(delivery.source().rules().key(), session, scratch);
        Optional<ParquetOutput> repeats =
                delivery.source().hasUniqueKey() ? duplicates.find(rows, delivery.kept()) : Optional.empty();
        if (repeats.isPresent()) {
            rejects.add(passes.reject(repeats.get()));
            rows = duplicates.remove(rows, repeats.get());
        }
        return result(converted.survey(), rows, rejects, converted.written().notices());
    }

    static IngestResult result(
            ColumnSurvey survey,
            ParquetOutput rows,
            List<ParquetOutput> rejects,
            List<IngestResult.FileWarning> notices) {
        SchemaInference inference = survey.inference();
        return new IngestResult(
                rows,
                rejects,
                inference.settled(),
                inference.notations(),
                inference.formerNames(),
                survey.unended(),
                inference.sometimesAbsent(),
                Stream.concat(notices.stream(), survey.notices().stream()).toList());
    }

    private Passes.Converted convert(Passes passes, Consumer<ColumnSurvey> decide) {
        ColumnSurvey survey = passes.survey(ColumnSurvey.SAMPLE_RECORDS);
        if (!survey.isComplete()) {
            try {
                decide.accept(survey);
                if (survey.inference().isFirm()) {
                    return passes.convert(survey, decide, clock.instant());
                }
            } catch (SampleMismatch | AmbiguousFormat e) {
                // The sample did not decide the columns, so all values are surveyed.
            }
            survey = passes.survey(Long.MAX_VALUE);
        }
        decide.accept(survey);
        return passes.convert(survey, decide, clock.instant());
    }

    void decide(ColumnSurvey survey, Delivery delivery, String files) {
        try {
            survey.inference()
                    .decide(
                            StoredValues.in(session, delivery.stored()),
                            warning -> survey.notices().add(new IngestResult.FileWarning(files, warning)));
            survey.loneTexts()
                    .forEach((file, texts) -> LoneTexts.findings(texts, survey.inference())
                            .forEach(finding ->
                                    survey.notices().add(new IngestResult.FileWarning(file, finding.warning()))));
        } catch (AmbiguousFormat e) {
            throw e.in(files);
        }
    }
}
