package dev.varve.command.erase;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds what the slices of one recipe have read, as the lake stands before an erase. */
final class ReceiptReads {
    private final Catalog catalog;
    private final ResolvedModel resolved;
    private final Optional<Inputs> today;
    private final PastReads past;

    /** @param current whether it is in the input's latest version, so that no older one need be kept for it */
    record Found(InputStamp stamp, PastReads.Read read, boolean current) {}

    ReceiptReads(Planner planner, ResolvedModel resolved) {
        this.catalog = planner.workspace().catalog();
        this.resolved = resolved;
        this.today = inputs(planner, resolved);
        this.past = new PastReads(catalog, resolved.zone());
    }

    /** An old recipe may go by a column that its input has lost. */
    static Optional<Inputs> inputs(Planner planner, ResolvedModel resolved) {
        try {
            return Optional.of(planner.inputs(resolved));
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    ResolvedModel resolved() {
        return resolved;
    }

    static Stream<InputStamp> stampsOf(Receipt receipt) {
        return Stream.concat(receipt.inputs().stream(), receipt.previous().stream());
    }

    /** Returns whether the input's latest version has what a slice read. A pin is never held to that, since it must outlast the next correction. */
    boolean isCurrent(InputStamp stamp, Receipt receipt) {
        if (stamp.table().equals(resolved.name())) {
            Optional<Receipt> before = before(receipt.slice());
            return before.filter(Receipt::isDropped).isEmpty()
                    && resolved.previous().orElseThrow().follows(receipt, before);
        }
        return stamp.pin().isEmpty()
                && today.filter(inputs -> inputs.stillHolds(stamp, receipt.slice()))
                        .isPresent();
    }

    private Optional<Receipt> before(Slice slice) {
        return Optional.ofNullable(catalog.state(resolved.name()).receipts().lowerEntry(slice))
                .map(Map.Entry::getValue);
    }

    /**
     * @param inLatest whether the input's latest version is to serve where it can
     * @throws Failure if no version has the rows any more
     */
    Found find(InputStamp stamp, Receipt receipt, boolean inLatest) {
        TableSnapshot latest = catalog.snapshot(stamp.table());
        boolean isOwn = stamp.table().equals(resolved.name());
        if (inLatest && isCurrent(stamp, receipt)) {
            return new Found(
                    stamp,
                    new PastReads.Read(
                            latest,
                            isOwn
                                    ? before(receipt.slice()).map(Receipt::slice).stream()
                                            .toList()
                                    : today.orElseThrow().of(stamp.table()).slices(stamp.window())),
                    true);
        }
        if (isOwn && stamp.newest().isEmpty()) {
            return new Found(stamp, new PastReads.Read(latest, List.of()), true);
        }
        PastReads.Read read =
                past.find(isOwn ? resolved.previous().orElseThrow().input() : resolved.input(stamp.table()), stamp);
        Predicate<Slice> wasLost =
                slice -> read.table().state().receipt(slice).orElseThrow().isDropped()
                        && read.table().version() != stamp.tableVersion()
                        && stamp.window().hasEnd();
        if (read.slices().stream().anyMatch(wasLost)) {
            throw new Failure("keep has dropped what it read of " + stamp.table() + ".");
        }
        return new Found(stamp, read, false);
    }
}
