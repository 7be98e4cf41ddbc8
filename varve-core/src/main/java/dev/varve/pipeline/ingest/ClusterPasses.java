package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.cluster.Cluster;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.FileLimits;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SampleMismatch;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.project.Archives;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.schema.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The passes on a cluster, with a task for each file. What the tasks learn of the columns is merged here, in the order of the files. */
final class ClusterPasses implements Passes {
    private final Delivery delivery;
    private final List<LandedFile> files;
    private final DeliveryFile.Opener opener;
    private final Cluster cluster;
    private final EngineSession session;
    private final Scratch scratch;
    /** For each landing file, those of itself or of its members. */
    private final Map<String, Map<String, FileNotes>> notes = new HashMap<>();

    ClusterPasses(Delivery delivery, List<LandedFile> files, Cluster cluster, EngineSession session, Scratch scratch) {

        this.delivery = delivery;
        this.files = files;
        this.opener = delivery.opener(session.zone());
        this.cluster = cluster;
        this.session = session;
        this.scratch = scratch;
    }

    private List<FileJobs.Input> inputs(Stream<LandedFile> some, ColumnSurvey survey) {
        return some.map(file -> {
                    Map<String, FileNotes> own = notes.getOrDefault(file.path(), Map.of());
                    return new FileJobs.Input(
                            file,
                            delivery.onDoubt(),
                            own,
                            own.keySet().stream().collect(toMap(path -> path, survey::extent)),
                            own.keySet().stream()
                                    .filter(survey.large()::contains)
                                    .collect(toSet()));
                })
                .toList();
    }

    /** Returns an inference that has met the same headers, and observed no value. */
    private SchemaInference blank(SchemaInference known) {
        SchemaInference blank = delivery.newInference(session.zone());
        blank.align(known);
        return blank;
    }

    /** Where the headers of earlier files bear on those of a later one, the files from there on are surveyed again, knowing them. */
    @Override
    public ColumnSurvey survey(long limit) {
        ColumnSurvey survey = ColumnSurvey.empty(delivery.newInference(session.zone()));
        int fruitless = 0;
        Set<String> absorbed = new HashSet<>();
        while (absorbed.size() < files.size()) {
            int done = absorbed.size();
            cluster.runWhile(
                    new FileJobs.Survey(opener, blank(survey.inference()), limit),
                    inputs(files.stream().skip(done), survey),
                    (input, result) -> absorb(survey, input.landed().path(), result.get())
                            && absorbed.add(input.landed().path()));
            // Each round settles one more level of a file's nested fields.
            fruitless = absorbed.size() > done ? 0 : fruitless + 1;
            if (fruitless > FileLimits.COLUMNS) {
                throw new IllegalStateException(
                        "The headers of " + files.get(done).path() + " find no columns.");
            }
        }
        return survey;
    }

    private boolean absorb(ColumnSurvey survey, String path, FileJobs.Surveyed file) {
        notes.put(path, file.notes());
        try {
            return survey.absorb(file.survey());
        } catch (Failure e) {
            throw new Failure(path + ": " + e.getMessage(), e);
        }
    }

    /** The tasks convert what they set aside under the first decision. That stands if those rows, taken together, leave it as it is. */
    @Override
    public Converted convert(ColumnSurvey first, Consumer<ColumnSurvey> decide, Instant now) {
        ColumnSurvey second = ColumnSurvey.empty(delivery.newInference(session.zone()));
        if (!first.isComplete() && !second.absorb(first)) {
            throw new SampleMismatch();
        }
        List<ParquetConverter.Written> parts = new ArrayList<>();
        AtomicBoolean hasSeenMore = new AtomicBoolean();
        cluster.runWhile(
                new FileJobs.Convert(
                        opener,
                        first.inference(),
                        blank(first.inference()),
                        now,
                        cluster.session().folder(scratch)),
                inputs(files.stream(), first),
                (input, result) -> {
                    FileJobs.Converted file = result.get();
                    if (file.aside()
                            .filter(aside -> !second.inference().absorb(aside))
                            .isPresent()) {
                        throw new SampleMismatch();
                    }
                    hasSeenMore.compareAndSet(false, file.aside().isPresent());
                    return parts.add(withOneSchema(file.written(), parts));
                });
        if (hasSeenMore.get()) {
            decide.accept(second);
            if (!second.inference().isFirm() || !second.inference().decidesAs(first.inference())) {
                throw new SampleMismatch();
            }
        }
        return new Converted(hasSeenMore.get() ? second : first, united(parts));
    }

    /** Each result comes with a copy of the columns, which would be most of what the driver holds for a file. */
    private static ParquetConverter.Written withOneSchema(
            ParquetConverter.Written part, List<ParquetConverter.Written> before) {
        Schema schema = (before.isEmpty() ? part : before.get(0)).rows().schema();
        return new ParquetConverter.Written(
                new ParquetOutput(
                        schema,
                        part.rows().files().stream()
                                .map(file -> new ParquetFile(
                                        file.location(), schema, file.rows(), file.size(), file.statistics()))
                                .toList()),
                part.rejects(),
                part.notices());
    }

    private static ParquetConverter.Written united(List<ParquetConverter.Written> parts) {
        List<ParquetOutput> rejects =
                parts.stream().flatMap(part -> part.rejects().stream()).toList();
        return new ParquetConverter.Written(
                ParquetOutput.of(parts.stream()
                                .map(ParquetConverter.Written::rows)
                                .toList())
                        .withoutEmptyFiles(),
                rejects.isEmpty() ? Optional.empty() : Optional.of(ParquetOutput.of(rejects)),
                parts.stream().flatMap(part -> part.notices().stream()).toList());
    }

    @Override
    public ParquetOutput reject(ParquetOutput repeats) {
        Set<String> paths =
                session
                        .query("SELECT DISTINCT _file FROM "
                                + session.scan(Scan.of(repeats)).from())
                        .stream()
                        .map(row -> Archives.landed(row.text(0)))
                        .collect(toSet());
        return ParquetOutput.of(cluster.run(
                new FileJobs.Reject(opener, repeats, cluster.session().folder(scratch)),
                inputs(
                        files.stream().filter(file -> paths.contains(file.path())),
                        ColumnSurvey.empty(delivery.newInference(session.zone())))));
    }
}
