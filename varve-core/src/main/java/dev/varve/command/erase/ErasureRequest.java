package dev.varve.command.erase;

import dev.varve.pipeline.load.ErasedValues;
import dev.varve.shared.schema.TableName;
import java.util.Optional;

/**
 * What to erase.
 *
 * @param reach empty if the user has not said
 * @param allowsLoss whether held slices whose inputs are gone may be built from today's
 */
public record ErasureRequest(
        TableName source, String column, String value, Optional<ErasedValues.Reach> reach, boolean allowsLoss) {}
