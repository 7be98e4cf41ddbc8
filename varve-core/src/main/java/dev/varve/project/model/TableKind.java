package dev.varve.project.model;

import java.util.Optional;

/** The query over its inputs' latest state. */
record TableKind() implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        return Optional.of(SliceRange.WHOLE);
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.WHOLE;
    }
}
