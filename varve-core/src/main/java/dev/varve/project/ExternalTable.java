package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Someone else's Delta table, read in place.
 *
 * @param location a path, as the project spells it
 */
public record ExternalTable(TableName name, FileLine place, String location, Optional<Slicing> slicing, Labels labels)
        implements TableDefinition {
    /**
     * The date partition whose values are its slices.
     *
     * @param holdsEvents whether a partition holds that day's events, and not everything as it was on that day
     */
    public record Slicing(String column, FileLine place, boolean holdsEvents) {}

    static ExternalTable read(TableName name, YamlValue entry) {
        entry.get("event_time")
                .refuse("does not apply to a delta source, whose events are timed by slice_by. Remove it.");
        entry.get("engine")
                .refuse("does not apply to a delta source, which is not loaded. Put it on the models that read it.");
        Stream.of("fresh_within", "valid_for", "expect", "key", "keep")
                .forEach(key ->
                        entry.get(key).refuse("does not apply to a delta source, which is read as it is. Remove it."));
        entry.allow(List.of("delta", "description", "slice_by", "delivery", "tags", "owner"));
        YamlValue sliceBy = entry.get("slice_by");
        Source.Delivery delivery =
                entry.get("delivery").choice(sliceBy.isGiven() ? Source.Delivery.FULL : Source.Delivery.STATIC);
        if (!sliceBy.isGiven()) {
            entry.get("delivery")
                    .refuse("needs slice_by, the date partition whose values are the slices of this delta source.");
        } else if (delivery != Source.Delivery.FULL && delivery != Source.Delivery.EVENTS) {
            entry.get("delivery").refuse("must be full or events for a delta source.");
        }
        return new ExternalTable(
                name,
                entry.place(),
                entry.get("delta").as(ConnectionSettings::folder),
                sliceBy.isGiven()
                        ? Optional.of(new Slicing(sliceBy.text(), sliceBy.place(), delivery == Source.Delivery.EVENTS))
                        : Optional.empty(),
                Labels.read(entry));
    }

    /** Returns whether each of its slices holds everything. */
    public boolean holdsStates() {
        return slicing.filter(by -> !by.holdsEvents).isPresent();
    }

    @Override
    public TableRules rules() {
        return TableRules.NONE;
    }

    @Override
    public Grain tableGrain() {
        return slicing.isPresent() ? Grain.DAY : Grain.WHOLE;
    }

    @Override
    public boolean quarantines() {
        return false;
    }
}
