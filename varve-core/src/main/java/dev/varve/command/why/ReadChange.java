package dev.varve.command.why;

import static java.util.Objects.requireNonNull;

import dev.varve.project.model.Input;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What one slice reads of one input, on both sides. */
final class ReadChange {
    /**
     * One side's way to read the input.
     *
     * @param slices those that it may come to read, oldest first
     */
    private record Side(
            TableChange table, InputStamp stamp, boolean readsOneSlice, NavigableMap<Slice, SliceChange> slices) {}

    /** A stamp, and the version of the input that has what it stands for. */
    record Read(Input input, InputStamp stamp, TableVersion version) {}

    private final Side before;
    private final Side after;
    private final Optional<Cause> ofColumns;
    private final Optional<Cause> ofStamp;
    private final BitSet causes;

    /** A side is empty where the slice is not there, or does not read this input. The input is then taken as that side's moment has it. */
    ReadChange(TableChange reader, Slice slice, Optional<Read> then, Optional<Read> now) {
        Read early = then.or(() -> now).orElseThrow();
        Read late = now.orElse(early);
        TableName name = late.stamp.table();
        Predicate<Read> moves = read -> read.stamp.pin().isEmpty();
        Supplier<TableChange> live = () -> reader.differences()
                .between(
                        then.filter(moves)
                                .map(Read::version)
                                .orElseGet(() -> reader.before().input(name)),
                        now.filter(moves)
                                .map(Read::version)
                                .orElseGet(() -> reader.after().input(name)));
        Predicate<String> used = early.input.used().or(late.input.used());
        Function<Read, Side> side = read -> side(
                moves.test(read) ? live.get() : reader.differences().between(read.version, read.version), read, used);
        this.after = side.apply(late);
        boolean isAlike = moves.test(early)
                && moves.test(late)
                && early.stamp.window().equals(late.stamp.window())
                && early.input.semantics() == late.input.semantics();
        this.before =
                isAlike ? new Side(after.table, early.stamp, after.readsOneSlice, after.slices) : side.apply(early);
        this.ofStamp = ofStamp(reader, slice, early, late);
        TableChange table = (moves.test(late) ? after : before).table;
        boolean seesOtherColumns =
                then.isEmpty() || now.isEmpty() || !columnsOf(early.stamp).equals(columnsOf(late.stamp));
        this.ofColumns = seesOtherColumns
                        && table.before().state().exists()
                        && !table.before()
                                .state()
                                .schema()
                                .equals(table.after().state().schema())
                ? Optional.of(table.ofColumns())
                : Optional.empty();
        this.causes = Differences.union(slices().map(SliceChange::causes));
        causes.or(Differences.setOf(
                Stream.concat(ofColumns.stream(), ofStamp.stream()).toList()));
    }

    private static String columnsOf(InputStamp stamp) {
        return stamp.digest().substring(stamp.content().length());
    }

    /** Finds a change to how the input is read that the recipe does not hold: a pin, or the key under which events replace each other. */
    private static Optional<Cause> ofStamp(TableChange reader, Slice slice, Read early, Read late) {
        Function<Read, Optional<String>> pin = read ->
                read.stamp.pin().map(held -> "%s=%s@%s".formatted(read.stamp.table(), held, read.stamp.tableVersion()));
        if (!pin.apply(early).equals(pin.apply(late))) {
            Cause cause = reader.differences()
                    .cause(
                            Cause.Subject.of(reader.name(), "the pins"),
                            Cause.Kind.EDITED,
                            reader.name(),
                            reader.runOf(slice));
            cause.add(new Cause.Edit(
                    "pin of " + slice,
                    pin.apply(early).orElse(""),
                    pin.apply(late).orElse("")));
            return Optional.of(cause);
        }
        TableName input = late.stamp.table();
        return early.stamp.appliedKey().equals(late.stamp.appliedKey())
                ? Optional.empty()
                : Optional.of(reader.differences()
                        .cause(Cause.Subject.of(input, ""), Cause.Kind.EDITED, input, reader.runOf(slice)));
    }

    private static Side side(TableChange table, Read read, Predicate<String> used) {
        Window window = read.stamp.window();
        Optional<Slice> pin = read.stamp.pin().filter(held -> !held.isWhole());
        boolean readsOneSlice = table.after().timeline(read.input).readsOneSlice(window);
        NavigableMap<Slice, SliceChange> slices = new TreeMap<>();
        if (readsOneSlice) {
            // Where the newest is not there in between, the reader falls back, at most to one that is on both sides.
            for (Slice slice : table.slices().descendingSet()) {
                if (!slice.isWhole()
                        && slice.start(table.after().moment().zone()).isBefore(window.until())) {
                    slices.put(slice, seen(table, slice, used));
                    if (table.isInBoth(slice)) {
                        break;
                    }
                }
            }
        } else {
            Stream.of(table.before(), table.after())
                    .flatMap(version -> version.timeline(read.input).slices(window).stream())
                    .filter(slice -> table.slices().contains(slice)
                            && pin.filter(held -> held.compareTo(slice) < 0).isEmpty())
                    .forEach(slice -> slices.computeIfAbsent(slice, any -> seen(table, slice, used)));
        }
        return new Side(table, read.stamp, readsOneSlice, slices);
    }

    /** A delivery that has changed only in columns which the reader does not use is no cause. */
    private static SliceChange seen(TableChange table, Slice slice, Predicate<String> used) {
        Function<TableVersion, Optional<String>> values = version -> version.state()
                .stored(slice)
                .filter(receipt -> receipt.origin() instanceof Receipt.Delivered)
                .map(receipt -> receipt.columnIds().of(used));
        return values.apply(table.before()).isPresent()
                        && values.apply(table.before()).equals(values.apply(table.after()))
                ? new SliceChange.Same(table, slice)
                : table.slice(slice);
    }

    private Stream<SliceChange> slices() {
        return Stream.of(before.slices, after.slices)
                .limit(before.slices.equals(after.slices) ? 1 : 2)
                .flatMap(slices -> slices.values().stream());
    }

    BitSet causes() {
        return causes;
    }

    int depth() {
        return slices().mapToInt(SliceChange::depth).max().orElse(0);
    }

    /** The versions between which the input moves. */
    TableChange table() {
        return after.table;
    }

    /** @throws MissingVersion if some rows that it may need are gone */
    void requireFiles() {
        slices().filter(SliceChange.Same.class::isInstance).forEach(slice -> slice.rows(new BitSet()));
    }

    /**
     * What is read once some causes have been applied.
     *
     * @param hasLaterColumns whether the input has the columns of its later version
     */
    record Mix(TableChange table, InputStamp stamp, List<Part> parts, boolean hasLaterColumns) {}

    /** @param isEdited whether the later recipe's way to read the input has been applied */
    Mix at(BitSet applied, boolean isEdited) {
        Side side = ofStamp.map(cause -> cause.isIn(applied)).orElse(isEdited) ? after : before;
        List<Slice> read = side.slices.keySet().stream()
                .filter(slice ->
                        requireNonNull(side.slices.get(slice)).receipt(applied).isPresent())
                .toList();
        List<Slice> seen = side.readsOneSlice && !read.isEmpty() ? read.subList(read.size() - 1, read.size()) : read;
        return new Mix(
                side.table,
                side.stamp.withNewest(seen.stream().max(Comparator.naturalOrder())),
                seen.stream()
                        .flatMap(slice -> requireNonNull(side.slices.get(slice)).rows(applied).stream())
                        .toList(),
                ofColumns.filter(cause -> cause.isIn(applied)).isPresent());
    }
}
