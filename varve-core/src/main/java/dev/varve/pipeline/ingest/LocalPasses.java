package dev.varve.pipeline.ingest;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SampleMismatch;
import dev.varve.project.Source;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Consumer;

/** The passes over files on this machine. The engine converts all large ones in one statement. */
final class LocalPasses implements Passes {
    private final Delivery delivery;
    private final Source source;
    private final EmbeddedSession session;
    private final Scratch scratch;
    private final List<DeliveryFile> files = new ArrayList<>();
    private Set<String> inBulk = Set.of();

    /** @param paths where each file is, by its path as the source's pattern matched it */
    LocalPasses(
            Delivery delivery,
            SortedMap<String, Path> paths,
            EmbeddedSession session,
            Scratch scratch,
            Scratch members) {
        this.delivery = delivery;
        this.source = delivery.source();
        this.session = session;
        this.scratch = scratch;
        DeliveryFile.Opener opener = delivery.opener(session.zone());
        paths.forEach((path, file) ->
                files.addAll(opener.open(path, file, any -> new FileNotes(delivery.onDoubt()), session, members)));
    }

    List<DeliveryFile> files() {
        return files;
    }

    @Override
    public ColumnSurvey survey(long limit) {
        return ColumnSurvey.of(source, delivery.newInference(session.zone()), files, limit);
    }

    @Override
    public Converted convert(ColumnSurvey first, Consumer<ColumnSurvey> decide, Instant now) {
        BulkPass.Result bulk = new BulkPass(source, first.inference(), session, scratch)
                .run(
                        files.stream()
                                .filter(file -> first.large().contains(file.path()))
                                .toList(),
                        first.isComplete(),
                        now);
        ColumnSurvey survey = first;
        if (!first.isComplete() && !bulk.aside().isEmpty()) {
            survey = survey(ColumnSurvey.SAMPLE_RECORDS);
            survey.add(source, files, bulk.aside());
            decide.accept(survey);
            if (!survey.inference().isFirm() || !bulk.holdsUnder(source, survey.inference())) {
                throw new SampleMismatch();
            }
        }
        inBulk = bulk.parts().keySet();
        return new Converted(
                survey,
                new ParquetConverter(source, survey.inference(), session, scratch)
                        .convert(files, survey::extent, bulk, now));
    }

    @Override
    public ParquetOutput reject(ParquetOutput repeats) {
        return new RepeatedRows(source, repeats, session).reject(files, inBulk, scratch);
    }
}
