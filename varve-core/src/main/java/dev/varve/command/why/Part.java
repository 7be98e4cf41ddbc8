package dev.varve.command.why;

import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/** Where the rows of one slice lie, once some causes have been applied. */
sealed interface Part {
    Slice slice();

    /** @param files the landing files whose rows count, if not all do */
    record Stored(TableVersion version, Slice slice, Optional<List<String>> files) implements Part {
        Stored(TableVersion version, Slice slice) {
            this(version, slice, Optional.empty());
        }
    }

    /** @param ofRejects whether it is the rows that the computation leaves out */
    record Computed(Computation from, Slice slice, boolean ofRejects) implements Part {}
}
