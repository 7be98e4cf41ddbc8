package dev.varve.inspect;

import dev.varve.model.Input;
import dev.varve.model.Timeline;
import dev.varve.run.Workspace;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Window;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows receipts. Each input is looked at in the version that was read, whatever has happened to it since. */
public final class Tracer {
    private record Read(TableName table, long version, Optional<Slice> pin) {}

    private final Workspace workspace;
    private final Map<Read, Timeline> timelines = new HashMap<>();
    private final Map<String, List<Trace>> inputsByContent = new HashMap<>();

    public Tracer(Workspace workspace) {
        this.workspace = workspace;
    }

    /** The receipt of the given slice, or else of the newest. */
    public static Receipt receipt(TableState table, Optional<Slice> slice) {
        List<Slice> slices = table.slices();
        Optional<Receipt> found = slice.or(() -> slices.contains(Slice.WHOLE)
                        ? Optional.of(Slice.WHOLE)
                        : slices.stream().max(Comparator.naturalOrder()))
                .flatMap(table::receipt);
        if (found.filter(Receipt::isDropped).isPresent()) {
            throw new Failure(found.get().slice().in(table.name()) + " was dropped by keep.");
        }
        return found.orElseThrow(() -> new Failure("%s has no slice%s. %s"
                .formatted(
                        table.name(),
                        slice.map(wanted -> " " + wanted).orElse("s"),
                        slices.equals(List.of(Slice.WHOLE))
                                ? "Leave out --slice."
                                : slices.isEmpty() ? "See varve status." : "It has " + Slice.fold(slices) + ".")));
    }

    public Trace trace(TableName name, Optional<Slice> slice) {
        TableState table = workspace.stored(name).state();
        Receipt receipt = receipt(table, slice);
        return new Trace(
                name,
                receipt.slice(),
                receipt.version(),
                false,
                receipt.files().stream().map(LoadedFile::path).toList(),
                inputs(table, receipt));
    }

    private List<Trace> inputs(TableState table, Receipt receipt) {
        String key = table.name() + " " + receipt.contentId();
        List<Trace> known = inputsByContent.get(key);
        if (known == null) {
            // An scd2 as a whole was made from all that its slices read.
            Stream<Receipt> parts = receipt.slice().isWhole() ? table.receipts().values().stream() : Stream.of(receipt);
            Map<String, Trace> distinct = new TreeMap<>();
            for (InputStamp stamp :
                    parts.flatMap(part -> part.inputs().stream()).toList()) {
                read(stamp)
                        .forEach(input -> distinct.putIfAbsent(
                                input.table() + " " + input.slice() + " " + input.version(), input));
            }
            known = List.copyOf(distinct.values());
            inputsByContent.put(key, known);
        }
        return known;
    }

    private List<Trace> read(InputStamp stamp) {
        Timeline timeline = timelines.computeIfAbsent(
                new Read(stamp.table(), stamp.tableVersion(), stamp.pin()),
                read -> Timeline.pinned(
                        Input.of(workspace.project(), stamp.table()),
                        workspace
                                .lake()
                                .snapshot(stamp.table(), stamp.tableVersion())
                                .state(),
                        stamp.pin().orElse(Slice.WHOLE),
                        workspace.zone()));
        Window window = stamp.window();
        boolean byTime = timeline.input().nature() == Input.Nature.EVENTS
                && (window.mode() == Window.Mode.EVENTS || window.mode() == Window.Mode.AS_OF);
        Predicate<LoadedFile> wasRead = file -> !byTime
                || file.eventHours().starts().stream()
                        .anyMatch(hour -> hour.isBefore(window.until())
                                && hour.plus(Duration.ofHours(1)).isAfter(window.from()));
        return timeline.slices(window).stream()
                .flatMap(slice -> timeline.state().receipt(slice).stream())
                .map(receipt -> new Trace(
                        stamp.table(),
                        receipt.slice(),
                        receipt.version(),
                        stamp.pin().isPresent(),
                        receipt.files().stream()
                                .filter(wasRead)
                                .map(LoadedFile::path)
                                .toList(),
                        inputs(timeline.state(), receipt)))
                .toList();
    }
}
