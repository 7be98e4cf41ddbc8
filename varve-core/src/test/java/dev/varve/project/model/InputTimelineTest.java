package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.project.TableRules;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InputTimelineTest {
    private static final TableName TABLE = TableName.parse("t");
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final Map<Slice, Blocker> blockers = new HashMap<>();

    private void deliver(String day, String... eventDays) {
        EventHours hours = new EventHours(Stream.of(eventDays)
                .map(event -> Slice.parse(event).start(ZoneOffset.UTC))
                .toList());
        LoadedFile file = new LoadedFile(new LandedFile(day, 1, "", ""), Digest.randomId(), 1, 0, hours);
        receipts.put(Slice.parse(day), Receipt.pending(Slice.parse(day), 1, new Receipt.Delivered("", List.of(file))));
    }

    private InputTimeline as(Input.Semantics semantics) {
        Input input = new Input(TABLE, semantics, TableRules.NONE, Optional.empty(), false, Schema.EMPTY);
        return new InputTimeline(
                input, TableState.absent(TABLE).withReceipts(receipts), BlockedSlices.of(blockers), ZoneOffset.UTC);
    }

    private static Window asOf(String day) {
        return Window.asOf(Slice.parse(day).end(ZoneOffset.UTC));
    }

    @Test
    void aFullInputShowsItsLastDeliveryAndAChangeLogAllSoFar() {
        Stream.of(D23, D24, D26).forEach(this::deliver);
        assertThat(as(Input.Semantics.FULL).slices(asOf(D25)))
                .map(Slice::toString)
                .containsExactly(D24);
        assertThat(as(Input.Semantics.CHANGES).slices(asOf(D25)))
                .map(Slice::toString)
                .containsExactly(D23, D24);
    }

    @Test
    void aLateEventChangesOnlyTheWindowOfItsOwnDay() {
        deliver(D24, D23, D24);
        InputTimeline before = as(Input.Semantics.EVENTS);
        deliver(D26, D23);
        InputTimeline after = as(Input.Semantics.EVENTS);
        assertThat(Stream.of(D23, D24, D26).filter(day -> {
                    Window window = Window.of(Window.Mode.EVENTS, Slice.parse(day), ZoneOffset.UTC);
                    return !before.read(window)
                            .digest()
                            .equals(after.read(window).digest());
                }))
                .containsExactly(D23);
    }

    @Test
    void aFailedDeliveryBlocksAFullInputUntilTheNextAndAChangeLogForGood() {
        Stream.of(D23, D25).forEach(this::deliver);
        blockers.put(Slice.parse(D24), Blocker.failed(TABLE, Slice.parse(D24)));
        assertThat(Stream.of(D23, D24, D25)
                        .filter(day ->
                                as(Input.Semantics.FULL).blocker(asOf(day)).isPresent()))
                .containsExactly(D24);
        assertThat(Stream.of(D23, D24, D25)
                        .filter(day ->
                                as(Input.Semantics.CHANGES).blocker(asOf(day)).isPresent()))
                .containsExactly(D24, D25);
    }
}
