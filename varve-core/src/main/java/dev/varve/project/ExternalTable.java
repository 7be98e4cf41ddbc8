package dev.varve.project;

import dev.varve.schema.TableName;
import dev.varve.time.Grain;

/**
 * Someone else's Delta table, read in place.
 *
 * @param location a path, as the project spells it
 */
public record ExternalTable(TableName name, FileLine place, String location) implements TableDefinition {
    @Override
    public TableRules rules() {
        return TableRules.NONE;
    }

    @Override
    public Grain tableGrain() {
        return Grain.WHOLE;
    }

    @Override
    public boolean quarantines() {
        return false;
    }
}
