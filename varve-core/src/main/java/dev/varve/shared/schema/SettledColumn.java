package dev.varve.shared.schema;

import java.util.List;
import java.util.Optional;

/**
 * What a source's deliveries have settled about one column, or one field of a struct.
 *
 * @param header the spelling under which it first came; nothing if only the settings have named it
 * @param was its other spellings, as they were declared
 */
public record SettledColumn(String name, Optional<String> header, List<String> was, SettledType type) {}
