package dev.varve.pipeline.ingest;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.pipeline.ingest.typing.SourceColumn;
import dev.varve.project.Source;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Finds the columns that deliveries would give a source, from the start of their files. It converts no row. */
public final class ColumnSampler {
    private final Source source;
    private final EngineSession session;
    private final ZoneId zone;
    private List<SettledColumn> settled;
    private Schema columns = Schema.EMPTY;

    /** @param settled the columns as the stored deliveries left them */
    public ColumnSampler(Source source, List<SettledColumn> settled, EngineSession session, ZoneId zone) {
        this.source = source;
        this.settled = settled;
        this.session = session;
        this.zone = zone;
    }

    /** @param files of one delivery, by their paths */
    public void sample(Slice slice, SortedMap<String, Path> files) {
        SchemaInference inference =
                new SchemaInference(source, zone, settled, slice, Optional.empty(), FileNotes.OnDoubt.WARN);
        DeliveryFile.Opener opener = new DeliveryFile.Opener(source, slice, inference.known(), Map.of());
        try (Scratch members = Scratch.temporary()) {
            List<DeliveryFile> opened = new ArrayList<>();
            files.forEach((path, file) -> opened.addAll(
                    opener.open(path, file, any -> new FileNotes(FileNotes.OnDoubt.WARN), session, members)));
            ColumnSurvey.of(source, inference, opened, ColumnSurvey.SAMPLE_RECORDS);
        }
        inference.decideWhatItCan();
        settled = inference.settled();
        columns = new Schema(
                inference.columns().stream().map(SourceColumn::toColumn).toList());
    }

    /** Returns the files' own columns so far, with {@link Scalar#UNKNOWN} where there has been no value. */
    public Schema columns() {
        return columns;
    }
}
