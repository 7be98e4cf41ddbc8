package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.Optional;

/** What one kind of model does. Other code asks this what to do, and never for the name of the kind. */
public sealed interface ModelKind permits SnapshotKind, IntervalKind, AppendKind, TableKind, MergeKind, Scd2Kind {
    /** How the rows of a slice get into the table. Each has a class in the package {@code build}. */
    enum Materialization {
        REPLACE,
        MERGE,
        SCD2
    }

    static ModelKind of(Model model, ZoneId zone) {
        return switch (model.kind()) {
            case SNAPSHOT -> new SnapshotKind(model, zone);
            case INTERVAL -> new IntervalKind(model, zone);
            case APPEND -> new AppendKind(model, zone);
            case TABLE, VIEW -> new TableKind();
            case MERGE -> new MergeKind(model.rules());
            case SCD2 -> new Scd2Kind(new SnapshotKind(model, zone));
        };
    }

    /** The slices that the inputs call for, before {@code start} and the run's own limits. */
    Optional<SliceRange> range(Inputs inputs);

    /** What a slice reads of an input that {@code read:} does not name. */
    default Window window(Input input, Slice slice, ZoneId zone) {
        return Window.asOf(slice.end(zone));
    }

    /** Wraps the query, to keep only the rows that belong in the slice. */
    default Relation rowsOfSlice(Relation query, Slice slice) {
        return query;
    }

    /** The rows in the order in which they are written. */
    default Relation inWriteOrder(Relation output) {
        return output;
    }

    /** What its table is to the models that read it. */
    Input.Semantics asInput();

    default Materialization materialization() {
        return Materialization.REPLACE;
    }

    /** Returns whether its slices go by the time of events. It then gets no new slice past the run's date. */
    default boolean goesByEventTime() {
        return false;
    }

    /** Returns whether its range begins only once every input that is not optional has delivered. */
    default boolean waitsForAllInputs() {
        return false;
    }

    /** Returns whether a slice may be missing between two others. In a history, it would read as a time without rows. */
    default boolean allowsGaps() {
        return true;
    }
}
