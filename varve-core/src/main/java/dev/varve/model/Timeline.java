package dev.varve.model;

import static java.util.stream.Collectors.toSet;

import dev.varve.model.Input.Nature;
import dev.varve.value.Digest;
import dev.varve.value.Grain;
import dev.varve.value.Receipt;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.TableState;
import dev.varve.value.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One version of an input, and what stands in the way of reading it. It answers from receipts alone what any window holds. */
public final class Timeline {
    /**
     * What a window holds.
     *
     * @param content changes when the rows may have
     * @param touchesDropped whether {@code keep} has taken some of it
     */
    public record Reading(String content, Optional<Receipt> newest, boolean touchesDropped) {}

    private final Input input;
    private final TableState state;
    private final NavigableMap<Slice, Obstacle> obstacles = new TreeMap<>();
    private final NavigableMap<Instant, Obstacle> obstaclesByTime = new TreeMap<>();
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final ZoneId zone;
    private final Ledger slices;
    private final Ledger events;

    public Timeline(Input input, TableState state, Map<Slice, Obstacle> hindrances, ZoneId zone) {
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
        hindrances.forEach((slice, obstacle) -> {
            if (obstacle.cause() == Obstacle.Cause.GONE) {
                receipts.putIfAbsent(slice, new Receipt(slice, "", -1, 0, new Receipt.Dropped()));
            } else {
                obstacles.put(slice, obstacle);
                obstaclesByTime.put(slice.start(zone), obstacle);
            }
        });
        // An empty slice of events adds nothing to any window, so its coming changes none.
        this.slices = new Ledger(receipts.values().stream()
                .map(receipt -> new Ledger.Entry(
                        receipt.slice().start(zone),
                        input.nature() == Nature.TIMED && receipt.rows() == 0
                                ? 0
                                : Digest.summand(receipt.slice().toString(), receipt.contentId()),
                        receipt)));
        this.events = input.nature() != Nature.EVENTS
                ? slices
                : new Ledger(receipts.values().stream()
                        .flatMap(receipt -> receipt.files().stream().flatMap(file -> {
                            long summand = Digest.summand(receipt.slice().toString(), file.contentId());
                            return file.eventHours().starts().stream()
                                    .map(hour -> new Ledger.Entry(hour, summand, receipt));
                        })));
    }

    /** A past version, as far as a pin lets it be seen. */
    public static Timeline pinned(Input input, TableState state, Slice pin, ZoneId zone) {
        return new Timeline(
                input,
                pin.isWhole() ? state : state.withReceipts(state.receipts().headMap(pin, true)),
                Map.of(),
                zone);
    }

    Timeline upTo(Slice pin) {
        return pinned(input, state, pin, zone);
    }

    /** Without the slices that begin at this instant or later, and without obstacles. */
    public Timeline before(Instant end) {
        NavigableMap<Slice, Receipt> earlier = new TreeMap<>(receipts);
        earlier.keySet().removeIf(slice -> !slice.start(zone).isBefore(end));
        return new Timeline(input, state.withReceipts(earlier), Map.of(), zone);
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
        obstacles.keySet().stream()
                .filter(slice -> slice.isWhole() != input.isSliced())
                .forEach(delivered::add);
        return delivered;
    }

    /** When there are events, to the hour. */
    public List<Instant> eventTimes() {
        return input.nature() == Nature.EVENTS
                ? events.between(Instant.MIN, Instant.MAX).entries().stream()
                        .map(Ledger.Entry::time)
                        .toList()
                : delivered().stream().map(slice -> slice.start(zone)).toList();
    }

    /** What blocks every read of this mode, so that not even the reader's range is known. */
    public Optional<Obstacle> total(Window.Mode mode) {
        if (obstacles.containsKey(Slice.WHOLE) || (input.nature() == Nature.EVENTS && mode != Window.Mode.STORED)) {
            return obstacles.values().stream().findFirst();
        }
        return mode == Window.Mode.BY ? obstacle(Window.LATEST) : Optional.empty();
    }

    public Optional<Obstacle> obstacle(Window window) {
        if (window.mode() == Window.Mode.BY || total(window.mode()).isPresent()) {
            return total(window.mode());
        }
        if (!readsOneSlice(window)) {
            return obstaclesByTime.subMap(window.from(), window.until()).values().stream()
                    .min(Comparator.comparing(Obstacle::cause));
        }
        Optional<Slice> newest = stretch(window).newest().map(Receipt::slice);
        Map.Entry<Instant, Obstacle> last = obstaclesByTime.lowerEntry(window.until());
        if (last != null
                && newest.filter(slice -> slice.start(zone).isAfter(last.getKey()))
                        .isEmpty()) {
            return Optional.of(last.getValue());
        }
        return newest.filter(slice -> window.hasEnd()).flatMap(slice -> outdated(slice, window.until()));
    }

    /** Why a reader may not fall back to this slice. */
    private Optional<Obstacle> outdated(Slice newest, Instant until) {
        if (input.gapless() && newest.end(zone).isBefore(until) && receipts.higherKey(newest) != null) {
            return Optional.of(new Obstacle(Obstacle.Cause.WAITING, input.table() + " is not built that far"));
        }
        return input.loaded()
                .flatMap(Input.Loaded::validFor)
                .filter(span -> span.after(newest.start(zone), zone).isBefore(until))
                .map(span -> new Obstacle(
                        Obstacle.Cause.WAITING,
                        "%s is valid for %s, and the next delivery has not come"
                                .formatted(newest.in(input.table()), span)));
    }

    public Reading read(Window window) {
        Ledger.Stretch stretch = stretch(window);
        return new Reading(Long.toHexString(stretch.sum()), stretch.newest(), stretch.touchesDropped());
    }

    /** The stored slices that hold the window's rows. */
    public List<Slice> slices(Window window) {
        return stretch(window).entries().stream()
                .map(entry -> entry.receipt().slice())
                .distinct()
                .sorted()
                .toList();
    }

    /** Some of the window's slices that were written after a version. */
    public List<Slice> writtenAfter(long version, Window window, int limit) {
        return stretch(window).entries().stream()
                .map(Ledger.Entry::receipt)
                .filter(receipt -> receipt.version() > version)
                .map(Receipt::slice)
                .distinct()
                .limit(limit)
                .toList();
    }

    private boolean readsOneSlice(Window window) {
        return input.nature() == Nature.FULL && window.mode() == Window.Mode.AS_OF;
    }

    private Ledger.Stretch stretch(Window window) {
        if (window.mode() == Window.Mode.BY) {
            return stretch(Window.LATEST);
        }
        if (readsOneSlice(window)) {
            return slices.lastBefore(window.until());
        }
        if (window.mode() == Window.Mode.STORED || input.nature() != Nature.EVENTS) {
            return slices.between(window.from(), window.until());
        }
        // A window that begins within an hour holds some of that hour's events.
        return events.between(
                window.hasStart() ? window.from().minus(Duration.ofHours(1).minusNanos(1)) : window.from(),
                window.until());
    }
}
