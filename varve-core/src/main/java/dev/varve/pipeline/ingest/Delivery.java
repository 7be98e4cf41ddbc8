package dev.varve.pipeline.ingest;

import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.pipeline.ingest.typing.SchemaInference;
import dev.varve.project.Source;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What is known of files that are to be read as one.
 *
 * @param settled the columns as earlier deliveries left them
 * @param neighbours nothing where deliveries have no receipts of their own, so that the settled columns must remember how they were read
 * @param stored the rows that the table has so far; asked for only when a column must widen
 * @param locations of the files that lie elsewhere than their paths say
 * @param kept the rows of this delivery's other files, which stay
 */
public record Delivery(
        Source source,
        Slice slice,
        List<SettledColumn> settled,
        Optional<NeighbourNotations> neighbours,
        FileNotes.OnDoubt onDoubt,
        Supplier<Optional<Relation>> stored,
        Map<String, String> locations,
        Optional<Relation> kept) {
    SchemaInference newInference(ZoneId zone) {
        return new SchemaInference(source, zone, settled, slice, neighbours, onDoubt);
    }

    DeliveryFile.Opener opener(ZoneId zone) {
        return new DeliveryFile.Opener(source, slice, newInference(zone).known(), locations);
    }

    /** Returns this delivery with no more of its source than a task needs. */
    Delivery forReading() {
        return new Delivery(source.forReading(), slice, settled, neighbours, onDoubt, stored, locations, kept);
    }
}
