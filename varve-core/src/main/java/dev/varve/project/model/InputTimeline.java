package dev.varve.project.model;

import static java.util.stream.Collectors.toSet;

import dev.varve.project.model.Input.Semantics;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One version of an input, with its failed and blocked slices. It works out what any window holds from the receipts alone. */
public final class InputTimeline {
    /** What a window holds.
     *
     * @param digest changes whenever the window's rows may have changed
     * @param touchesDropped whether {@code keep} has taken some of it
     */
    public record Content(String digest, Optional<Receipt> newest, boolean touchesDropped) {}

    private final Input input;
    private final TableState state;
    private final BlockedSlices blocked;
    private final NavigableMap<Instant, Blocker> blockersByTime = new TreeMap<>();
    private final NavigableMap<Instant, Blocker> blockersByHour = new TreeMap<>();
    private final Optional<Blocker> ofUnknownHours;
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final ZoneId zone;
    private final PrefixDigests slices;
    private final PrefixDigests events;

    public InputTimeline(Input input, TableState state, ZoneId zone) {
        this(input, state, BlockedSlices.NONE, zone);
    }

    public InputTimeline(Input input, TableState state, BlockedSlices unreadable, ZoneId zone) {
        this.input = input;
        this.state = state;
        this.zone = zone;
        Set<Grain> grains = state.grains().stream()
                .filter(grain -> (grain != Grain.WHOLE) == input.isSliced())
                .collect(toSet());
        state.receipts().values().stream()
                .filter(receipt -> receipt.slice().isWhole() != input.isSliced())
                .filter(receipt ->
                        grains.isEmpty() || grains.contains(receipt.slice().grain()))
                .forEach(receipt -> receipts.put(receipt.slice(), receipt));
        Map<Slice, Blocker> blockers = new HashMap<>(unreadable.bySlice());
        unreadable.ofTable().ifPresent(blocker -> blockers.put(Slice.WHOLE, blocker));
        // A slice that can never be built reads as one that keep has dropped.
        Map.copyOf(blockers).forEach((slice, blocker) -> {
            if (blocker.cause() == Blocker.Cause.INPUT_DROPPED) {
                receipts.putIfAbsent(slice, new Receipt(slice, "", -1, 0, new Receipt.Dropped(Set.of())));
                blockers.remove(slice);
            }
        });
        this.blocked = BlockedSlices.of(blockers);
        blocked.bySlice().forEach((slice, blocker) -> blockersByTime.put(slice.start(zone), blocker));
        // Until a delivery has loaded, its readers do not know the columns.
        Map<Slice, EventHours> touched = state.exists() ? unreadable.hours() : Map.of();
        blocked.bySlice()
                .forEach((slice, blocker) -> touched.getOrDefault(slice, EventHours.NONE)
                        .starts()
                        .forEach(hour -> blockersByHour.putIfAbsent(hour, blocker)));
        this.ofUnknownHours = blocked.ofTable()
                .or(() -> blocked.bySlice().entrySet().stream()
                        .filter(entry -> !touched.containsKey(entry.getKey()))
                        .map(Map.Entry::getValue)
                        .findFirst());
        // An empty slice of events adds nothing to any window, so its coming changes none.
        this.slices = new PrefixDigests(receipts.values().stream()
                .map(receipt -> new PrefixDigests.Entry(
                        receipt.slice().start(zone),
                        input.semantics() == Semantics.TIMED && receipt.rows() == 0
                                ? 0
                                : Digest.additive(
                                        receipt.slice().toString(),
                                        receipt.columnIds().of(input.used())),
                        receipt)));
        this.events = input.semantics() != Semantics.EVENTS
                ? slices
                : new PrefixDigests(receipts.values().stream()
                        .flatMap(receipt -> receipt.files().stream().flatMap(file -> {
                            long summand = Digest.additive(
                                    receipt.slice().toString(), file.columnIds().of(input.used()));
                            return file.eventHours().starts().stream()
                                    .map(hour -> new PrefixDigests.Entry(hour, summand, receipt));
                        })));
    }

    /** Returns a past version of an input, without the slices after a pin. A pin outlives edits of its reader, so all columns count. */
    public static InputTimeline pinned(Input input, TableState state, Slice pin, ZoneId zone) {
        return new InputTimeline(
                input.using(UsedColumns.EVERYTHING),
                pin.isWhole() ? state : state.withReceipts(state.receipts().headMap(pin, true)),
                zone);
    }

    InputTimeline upTo(Slice pin) {
        return pinned(input, state, pin, zone);
    }

    /** Returns this input without the slices that begin at this instant or later, and without blockers. */
    public InputTimeline before(Instant end) {
        NavigableMap<Slice, Receipt> earlier = new TreeMap<>(receipts);
        earlier.keySet().removeIf(slice -> !slice.start(zone).isBefore(end));
        return new InputTimeline(input, state.withReceipts(earlier), zone);
    }

    public Input input() {
        return input;
    }

    public TableState state() {
        return state;
    }

    /** Its columns, or else those that are declared for it. */
    public Schema schema() {
        return state.exists() ? state.schema() : input.declared();
    }

    /** The slices that have come, including those that failed or were dropped. */
    public NavigableSet<Slice> delivered() {
        NavigableSet<Slice> delivered = new TreeSet<>(receipts.keySet());
        delivered.addAll(
                input.isSliced()
                        ? blocked.bySlice().keySet()
                        : blocked.ofTable().map(any -> Slice.WHOLE).stream().toList());
        return delivered;
    }

    /** Returns the hours in which there are events, also those of the deliveries that have failed. */
    public List<Instant> eventTimes() {
        return input.semantics() == Semantics.EVENTS
                ? Stream.concat(
                                events.between(Instant.MIN, Instant.MAX).entries().stream()
                                        .map(PrefixDigests.Entry::time),
                                blockersByHour.keySet().stream())
                        .toList()
                : delivered().stream().map(slice -> slice.start(zone)).toList();
    }

    /** Returns what blocks every read in this mode. The reader's range is then unknown too. */
    public Optional<Blocker> blockerOfAll(Window.Mode mode) {
        if (blocked.ofTable().isPresent() || goesByEventTime(mode)) {
            return mode == Window.Mode.BY ? blocked.blockers().findFirst() : ofUnknownHours;
        }
        return mode == Window.Mode.BY ? blocker(Window.LATEST) : Optional.empty();
    }

    private boolean goesByEventTime(Window.Mode mode) {
        return input.semantics() == Semantics.EVENTS && mode != Window.Mode.STORED;
    }

    /** A window that begins within an hour holds some of that hour's events. */
    private static Instant firstHour(Window window) {
        return window.hasStart() ? window.from().minus(Duration.ofHours(1).minusNanos(1)) : window.from();
    }

    public Optional<Blocker> blocker(Window window) {
        if (window.mode() == Window.Mode.BY || blockerOfAll(window.mode()).isPresent()) {
            return blockerOfAll(window.mode());
        }
        if (goesByEventTime(window.mode())) {
            return blockersByHour.subMap(firstHour(window), window.until()).values().stream()
                    .findFirst();
        }
        if (!readsOneSlice(window)) {
            return blockersByTime.subMap(window.from(), window.until()).values().stream()
                    .min(Comparator.comparing(Blocker::cause));
        }
        Optional<Slice> newest = range(window).newest().map(Receipt::slice);
        Map.Entry<Instant, Blocker> last = blockersByTime.lowerEntry(window.until());
        if (last != null
                && newest.filter(slice -> slice.start(zone).isAfter(last.getKey()))
                        .isEmpty()) {
            return Optional.of(last.getValue());
        }
        return newest.filter(slice -> window.hasEnd()).flatMap(slice -> outdated(slice, window.until()));
    }

    /** Returns why a reader may not fall back to this slice. */
    private Optional<Blocker> outdated(Slice newest, Instant until) {
        // A gap in a closed period is never filled.
        if (input.gapless()
                && newest.end(zone).isBefore(until)
                && receipts.higherKey(newest) != null
                && !state.isClosed(newest.grain().before(until, zone))) {
            return Optional.of(new Blocker(Blocker.Cause.WAITING, input.table() + " is not built that far"));
        }
        return input.loaded()
                .flatMap(Input.Loaded::validFor)
                .filter(span -> span.after(newest.start(zone), zone).isBefore(until))
                .map(span -> new Blocker(
                        Blocker.Cause.WAITING,
                        "%s is valid for %s, and the next delivery has not come"
                                .formatted(newest.in(input.table()), span)));
    }

    public Content read(Window window) {
        PrefixDigests.Range range = range(window);
        // A window without an end holds whatever keep has left, so it lacks nothing, and changes with each drop.
        return new Content(
                Long.toHexString(window.hasEnd() ? range.sum() : range.sumOfWhatIsLeft()),
                range.newest(),
                window.hasEnd() && range.touchesDropped());
    }

    /** The stored slices that hold the window's rows. */
    public List<Slice> slices(Window window) {
        return range(window).entries().stream()
                .map(entry -> entry.receipt().slice())
                .distinct()
                .sorted()
                .toList();
    }

    /** The receipts of the window's slices that were written after a version. */
    public Stream<Receipt> writtenAfter(long version, Window window) {
        Set<Slice> seen = new HashSet<>();
        return range(window).entries().stream()
                .map(PrefixDigests.Entry::receipt)
                .filter(receipt -> receipt.version() > version && seen.add(receipt.slice()));
    }

    /** Returns whether any events, or else any delivery, lie in the time of a slice. */
    public boolean hasRowsIn(Slice slice) {
        return events.between(slice.start(zone), slice.end(zone)).entries().stream()
                .anyMatch(entry -> entry.receipt().rows() > 0 || !input.hasEvents());
    }

    public boolean readsOneSlice(Window window) {
        return input.semantics() == Semantics.FULL && window.mode() == Window.Mode.AS_OF;
    }

    private PrefixDigests.Range range(Window window) {
        if (window.mode() == Window.Mode.BY) {
            return range(Window.LATEST);
        }
        if (readsOneSlice(window)) {
            return slices.lastBefore(window.until());
        }
        if (window.mode() == Window.Mode.STORED || input.semantics() != Semantics.EVENTS) {
            return slices.between(window.from(), window.until());
        }
        return events.between(firstHour(window), window.until());
    }
}
