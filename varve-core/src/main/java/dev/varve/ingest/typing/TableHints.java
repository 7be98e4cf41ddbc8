package dev.varve.ingest.typing;

import dev.varve.schema.SettledType.DateOrder;
import dev.varve.schema.SettledType.DecimalMark;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the rest of the table says about how one column is to be read.
 *
 * @param marks those of the table's earlier deliveries
 * @param commasBeside whether another column of this delivery has decimal commas
 */
record TableHints(
        Optional<DecimalMark> given,
        Set<DecimalMark> marks,
        Set<DateOrder> orders,
        boolean commasBeside,
        StoredValues stored,
        Consumer<String> warnings) {}
