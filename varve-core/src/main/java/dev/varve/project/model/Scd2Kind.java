package dev.varve.project.model;

import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.util.Optional;

/** What a snapshot would hold, stored as one row for each key and stretch of time without a change: see {@link Scd2Sql}. */
record Scd2Kind(SnapshotKind snapshot) implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        return snapshot.range(inputs);
    }

    @Override
    public Relation rowsOfSlice(Relation query, Slice slice) {
        if (query.schema().has(Scd2Sql.FROM) || query.schema().has(Scd2Sql.TO)) {
            throw new Failure("An scd2 adds _valid_from and _valid_to itself. Rename the query's, or leave them out.");
        }
        return query;
    }

    @Override
    public Materialization materialization() {
        return Materialization.SCD2;
    }

    @Override
    public boolean allowsGaps() {
        return false;
    }

    @Override
    public boolean waitsForAllInputs() {
        return true;
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.WHOLE;
    }
}
