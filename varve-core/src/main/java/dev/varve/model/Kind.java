package dev.varve.model;

import dev.varve.project.Model;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.Window;
import java.time.ZoneId;
import java.util.Optional;

/** What sets one kind of model apart. */
public sealed interface Kind permits SnapshotKind, IntervalKind, AppendKind, TableKind, MergeKind {
    /** An {@code scd2} computes what a {@code snapshot} would, and differs only in how that is stored: see {@link Stretches}. */
    static Kind of(Model model, ZoneId zone) {
        return switch (model.kind()) {
            case SNAPSHOT, SCD2 -> new SnapshotKind(model, zone);
            case INTERVAL -> new IntervalKind(model, zone);
            case APPEND -> new AppendKind(model, zone);
            case TABLE, VIEW -> new TableKind();
            case MERGE -> new MergeKind(model.rules());
        };
    }

    /** The slices that the inputs call for, before {@code start} and the run's own limits. */
    Optional<Range> range(Inputs inputs);

    /** What a slice reads of an input that {@code read:} does not name. */
    default Window window(Input input, Slice slice, ZoneId zone) {
        return Window.asOf(slice.end(zone));
    }

    /** The rows to keep of those that the query gives for a slice. */
    default Relation around(Relation query, Slice slice) {
        return query;
    }
}
