package dev.varve.model;

import java.util.Optional;

/** The query over its inputs' latest state. */
record TableKind() implements Kind {
    @Override
    public Optional<Range> range(Inputs inputs) {
        return Optional.of(Range.WHOLE);
    }
}
