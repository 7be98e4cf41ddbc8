package dev.varve.command.why;

import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import dev.varve.shared.time.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One version of a table, within the moment to which it belongs. */
final class TableVersion {
    private final Moment moment;
    private final TableSnapshot stored;
    private final TableState state;
    private final PastReads past;
    private final Map<Input, InputTimeline> timelines = new HashMap<>();
    private final Map<Slice, List<DataFile>> files = new ConcurrentHashMap<>();
    private final SliceLayout layout;

    /** @param state differs from the stored one where a rebuild is only foreseen */
    TableVersion(Moment moment, TableSnapshot stored, TableState state) {
        this.moment = moment;
        this.stored = stored;
        this.state = state;
        this.past = new PastReads(moment.catalog(), moment.zone());
        this.layout = stored.layout();
    }

    Moment moment() {
        return moment;
    }

    TableSnapshot stored() {
        return stored;
    }

    TableState state() {
        return state;
    }

    TableName name() {
        return stored.name();
    }

    SliceLayout layout() {
        return layout;
    }

    /** Returns whether a receipt is only that of a build which is foreseen, and so has no rows. */
    boolean foresees(Receipt receipt) {
        return isForeseen()
                && !stored.state()
                        .receipt(receipt.slice())
                        .map(Receipt::buildId)
                        .equals(Optional.of(receipt.buildId()));
    }

    boolean isForeseen() {
        return state.version() != stored.version();
    }

    InputTimeline timeline(Input input) {
        return timelines.computeIfAbsent(input, any -> new InputTimeline(input, state, moment.zone()));
    }

    /** @throws MissingVersion if they are gone */
    List<DataFile> files(Slice slice) {
        return files.computeIfAbsent(
                layout.storedAs(slice), whole -> past.files(new PastReads.Read(stored, List.of(whole))));
    }

    boolean hasFiles(Slice slice) {
        if (state.stored(slice).filter(receipt -> !foresees(receipt)).isEmpty()) {
            return false;
        }
        try {
            files(slice);
            return true;
        } catch (MissingVersion e) {
            return false;
        }
    }

    /** Returns an input as this version's moment has it. A model that reads its slice before is its own input. */
    TableVersion input(TableName table) {
        return table.equals(name()) ? this : moment.table(table);
    }

    /** Returns whether the moment's version of an input has just what one of this table's slices read. A read by a column has a digest of values, which no receipt can confirm. */
    boolean isCurrent(Input input, InputStamp stamp) {
        if (stamp.pin().isPresent() || stamp.window().mode() == Window.Mode.BY) {
            return false;
        }
        try {
            InputTimeline.Content content = input(stamp.table()).timeline(input).read(stamp.window());
            return !content.touchesDropped() && content.digest().equals(stamp.content());
        } catch (MissingVersion e) {
            return false;
        }
    }

    /**
     * Returns a version of an input that has what a slice read. The moment's own is preferred, since a tag keeps that from vacuum, and since all slices then share one.
     *
     * @throws MissingVersion if none has
     */
    TableVersion read(Receipt reader, Input input, InputStamp stamp) {
        if (foresees(reader) || isCurrent(input, stamp)) {
            return input(stamp.table());
        }
        try {
            return moment.version(past.find(input, stamp).table());
        } catch (MissingVersion e) {
            if (stamp.window().mode() != Window.Mode.BY) {
                throw e;
            }
            // If this has other rows, the first or the last step differs from what is stored, and that is reported.
            return input(stamp.table());
        }
    }
}
