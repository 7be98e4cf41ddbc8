package dev.varve.ingest;

import dev.varve.error.Failure;
import dev.varve.ingest.format.FileRow;
import dev.varve.ingest.typing.SchemaInference;
import dev.varve.project.Source;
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
 * @param loneTexts for each file
 */
record ColumnSurvey(
        SchemaInference inference,
        Set<String> unfinished,
        Set<String> large,
        Set<String> malformed,

        Map<String, LoneTexts> loneTexts,
        List<IngestResult.FileWarning> notices) {
    /** How many records of each file are sampled. A file with no more than this is converted in Java, since a query would cost more. */
    static final long SAMPLE_RECORDS = 1_000;

    /** Observes up to {@code limit} records of each file. Nothing is decided yet. */
    static ColumnSurvey of(Source source, SchemaInference inference, List<DeliveryFile> files, long limit) {
        ColumnSurvey survey = new ColumnSurvey(
                inference, new HashSet<>(), new HashSet<>(), new HashSet<>(), new LinkedHashMap<>(), new ArrayList<>());
        for (DeliveryFile file : files) {
            inference.meet(file.content());
            LoneTexts texts = new LoneTexts(
                    inference,
                    source.intake(),
                    file.content().header().isPresent()
                            || !source.intake().layouts().isEmpty());
            survey.loneTexts.put(file.path(), texts);
            file.content().header().ifPresent(new SchemaDrift(source, inference, file.path())::checkHeader);
            AtomicLong seen = new AtomicLong();
            boolean finished = file.visit(row -> {
                if (seen.incrementAndGet() > SAMPLE_RECORDS) {
                    survey.large.add(file.path());
                }
                if (row.problem() != null || row.cells().size() != row.names().size()) {
                    survey.malformed.add(file.path());
                }

                if (seen.get() <= limit
                        && RowLayout.malformed(row, source.intake()).isEmpty()) {
                    observe(inference, row, file);
                    texts.observe(row);
                }
                return seen.get() <= limit;
            });
            if (finished) {
                texts.finish();
            } else {
                survey.unfinished.add(file.path());
            }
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

    boolean isComplete() {
        return unfinished.isEmpty();
    }
}
