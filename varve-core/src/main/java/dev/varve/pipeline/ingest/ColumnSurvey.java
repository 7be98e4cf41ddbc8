package dev.varve.pipeline.ingest;

import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A delivery's columns, as decided from the start of each file or from all of it.
 *
 * @param unfinished the files of which only the start was seen
 * @param large those with more than {@link #SAMPLE_RECORDS} records
 *
 * @param malformed those in which a row was misshapen
 * @param unended those whose last line has no end
 * @param loneTexts for each file
 */
record ColumnSurvey(
        SchemaInference inference,
        Set<String> unfinished,
        Set<String> large,
        Set<String> malformed,
        Set<String> unended,
        Map<String, List<LoneTexts.Suspect>> loneTexts,
        List<IngestResult.FileWarning> notices) {
    /** How many records of each file are sampled. A file with no more than this is converted in Java, since a query would cost more. */
    static final long SAMPLE_RECORDS = 1_000;

    /** How much of a delivery had been seen when its columns were decided. */
    enum Extent {
        ALL_FILES,
        THIS_FILE,
        SAMPLE
    }

    static ColumnSurvey empty(SchemaInference inference) {
        return new ColumnSurvey(
                inference,
                new HashSet<>(),
                new HashSet<>(),
                new HashSet<>(),
                new HashSet<>(),
                new LinkedHashMap<>(),
                new ArrayList<>());
    }

    /** Observes up to {@code limit} records of each file. Nothing is decided yet. */
    static ColumnSurvey of(Source source, SchemaInference inference, List<DeliveryFile> files, long limit) {
        ColumnSurvey survey = empty(inference);
        for (DeliveryFile file : files) {
            inference.meet(file.content());
            LoneTexts texts = new LoneTexts(
                    inference,
                    source.intake(),
                    file.content().header().isPresent()
                            || !source.intake().layouts().isEmpty());
            file.content().header().ifPresent(new SchemaDrift(source, inference, file.path())::checkHeader);
            AtomicLong seen = new AtomicLong();
            boolean finished = file.visit(row -> {
                if (seen.incrementAndGet() > SAMPLE_RECORDS) {
                    survey.large.add(file.path());
                }
                if (row.problem() != null || row.cells().size() != row.names().size()) {
                    survey.malformed.add(file.path());
                }

                boolean goesOn = seen.get() <= limit || texts.awaitsValues();
                if (goesOn && RowLayout.malformed(row, source.intake()).isEmpty()) {
                    observe(inference, row, file);
                    texts.observe(row);
                }
                return goesOn;
            });
            if (file.content().endsWithinLine()) {
                survey.unended.add(file.path());
            }
            if (finished) {
                texts.finish();
            } else {
                survey.unfinished.add(file.path());
            }
            survey.loneTexts.put(file.path(), texts.suspects());
        }
        return survey;
    }

    private static void observe(SchemaInference inference, FileRow row, DeliveryFile file) {
        try {
            inference.observe(row);
        } catch (Failure e) {
            throw new Failure(file.path() + ": " + e.getMessage(), e);
        }
    }

    /** Observes some more records than the first of each file. */
    void add(Source source, List<DeliveryFile> files, Map<String, List<FileRow>> more) {
        for (DeliveryFile file : files) {
            for (FileRow row : more.getOrDefault(file.path(), List.of())) {
                if (row.number() > SAMPLE_RECORDS
                        && RowLayout.malformed(row, source.intake()).isEmpty()) {
                    observe(inference, row, file);
                }
            }
        }
    }

    /** Adds a survey of other files. Returns false if that must be made again: see {@link SchemaInference#absorb}. */
    boolean absorb(ColumnSurvey other) {
        if (!inference.absorb(other.inference)) {
            return false;
        }
        unfinished.addAll(other.unfinished);
        large.addAll(other.large);
        malformed.addAll(other.malformed);
        unended.addAll(other.unended);
        loneTexts.putAll(other.loneTexts);
        return true;
    }

    Extent extent(String file) {
        return isComplete() ? Extent.ALL_FILES : unfinished.contains(file) ? Extent.SAMPLE : Extent.THIS_FILE;
    }

    boolean isComplete() {
        return unfinished.isEmpty();
    }
}
