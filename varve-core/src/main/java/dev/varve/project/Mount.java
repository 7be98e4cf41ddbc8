package dev.varve.project;

import dev.varve.value.Grain;
import dev.varve.value.TableName;

/**
 * Someone else's Delta table, read in place.
 *
 * @param location a path, as the project spells it
 */
public record Mount(TableName name, Place place, String location) implements Definition {
    @Override
    public Rules rules() {
        return Rules.NONE;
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
