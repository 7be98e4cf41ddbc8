package dev.varve.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.cluster.Job;
import dev.varve.lake.cluster.TaskContext;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Location;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What an executor does with one landing file in each pass. */
final class FileJobs {
    private FileJobs() {}

    /**
     * A landing file, and what the driver knows of it, or of each of its members.
     *
     * @param notes what earlier passes had to assume
     * @param large those that are worth a query
     */
    record Input(
            LandedFile landed,
            FileNotes.OnDoubt onDoubt,
            Map<String, FileNotes> notes,
            Map<String, ColumnSurvey.Extent> surveyed,
            Set<String> large) {
        <R> R read(DeliveryFile.Opener opener, TaskContext context, Function<List<DeliveryFile>, R> work) {
            return context.lister()
                    .reading(
                            List.of(landed),
                            paths -> work.apply(opener.open(
                                    landed.path(),
                                    requireNonNull(paths.get(landed.path())),
                                    path -> notes.getOrDefault(path, new FileNotes(onDoubt)),
                                    context.session(),
                                    context.scratch())));
        }
    }

    record Surveyed(ColumnSurvey survey, Map<String, FileNotes> notes) {}

    /** @param blank has observed no value. Each task gets a copy */
    record Survey(DeliveryFile.Opener opener, SchemaInference blank, long limit) implements Job<Input, Surveyed> {
        @Override
        public Surveyed run(Input input, TaskContext context) {
            return input.read(
                    opener,
                    context,
                    files -> new Surveyed(
                            ColumnSurvey.of(opener.source(), blank, files, limit),
                            files.stream().collect(toMap(DeliveryFile::path, DeliveryFile::notes))));
        }
    }

    /** @param aside has observed the rows beyond the sample that the engine has set aside, if there were any */
    record Converted(ParquetConverter.Written written, Optional<SchemaInference> aside) {}

    /** @param blank has met the delivery's headers, and observed no value */
    record Convert(
            DeliveryFile.Opener opener, SchemaInference decided, SchemaInference blank, Instant now, Location folder)
            implements Job<Input, Converted> {
        @Override
        public Converted run(Input input, TaskContext context) {
            return input.read(opener, context, files -> convert(files, input, context));
        }

        private Converted convert(List<DeliveryFile> files, Input input, TaskContext context) {
            Source source = opener.source();
            boolean isSurveyed = input.surveyed.containsValue(ColumnSurvey.Extent.ALL_FILES);
            BulkPass.Result bulk = new BulkPass(source, decided, context.session(), context.scratch())
                    .run(
                            files.stream()
                                    .filter(file -> input.large.contains(file.path()))
                                    .toList(),
                            isSurveyed,
                            now);
            Optional<SchemaInference> aside = Optional.of(blank)
                    .filter(any -> !isSurveyed && !bulk.aside().isEmpty());
            aside.ifPresent(inference -> ColumnSurvey.empty(inference).add(source, files, bulk.aside()));
            ParquetConverter.Written written = new ParquetConverter(
                            source, decided, context.session(), context.scratch())
                    .convert(files, path -> requireNonNull(input.surveyed.get(path)), bulk, now);
            return new Converted(
                    new ParquetConverter.Written(
                            context.share(written.rows(), folder),
                            written.rejects().map(rows -> context.share(rows, folder)),
                            written.notices()),
                    aside);
        }
    }

    record Reject(DeliveryFile.Opener opener, ParquetOutput repeats, Location folder)
            implements Job<Input, ParquetOutput> {
        @Override
        public ParquetOutput run(Input input, TaskContext context) {
            return input.read(
                    opener,
                    context,
                    files -> context.share(
                            new RepeatedRows(opener.source(), repeats, context.session())
                                    .reject(files, Set.of(), context.scratch()),
                            folder));
        }
    }
}
