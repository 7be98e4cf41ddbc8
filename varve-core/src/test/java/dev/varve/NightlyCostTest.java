package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runs;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A night's work costs what arrived, not what is stored. */
@Tag("slow")
class NightlyCostTest {
    private static final LocalDate FIRST = LocalDate.of(2020, 1, 1);

    @RegisterExtension
    final Story story = new Story();

    /**
     * @param asked the stats and listings, and the files that those have named
     * @param receipts those that were parsed, or taken from a cache
     */
    private record Cost(long read, long written, long opened, long parsed, long asked, long receipts) {}

    private void deliver(int day) {
        String date = FIRST.plusDays(day).toString();
        story.deliver("full", date, "id,v", "1," + day, "2,same")
                .deliver("events", date, "id,ts", day + "," + date)
                .deliver("delta", date, "id,v", "0," + day, (day + 1) + ",new");
    }

    /** Runs as a new process would, through a storage that notes each data file that an engine is given, each that is added, and each other file that is read. */
    private Cost night(int day) {
        deliver(day);
        AtomicLong opened = new AtomicLong();
        AtomicLong asked = new AtomicLong();
        Set<Object> read = ConcurrentHashMap.newKeySet();
        AtomicLong written = new AtomicLong();
        Storage disk = new LocalStorage(story.root().resolve("lake"));
        Storage counting = (Storage) Proxy.newProxyInstance(
                Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("locate")) {
                        read.add(arguments[0]);
                    }
                    if (method.getName().equals("read")) {
                        opened.incrementAndGet();
                    }
                    if (method.getName().equals("moveIn")) {
                        written.addAndGet(((Map<?, ?>) arguments[0]).size());
                    }
                    Object result = method.invoke(disk, arguments);
                    if (Set.of("find", "list", "folders", "walk").contains(method.getName())) {
                        asked.addAndGet(1 + (result instanceof List<?> named ? named.size() : 0));
                    }
                    return result;
                });
        try (Services services = new Services(Map.of(), Clock.systemUTC())) {
            RunLog runLog = new RunLog();
            Runs.run(
                    new ProductionLake(services.read(story.root()), counting, services, runLog::warn, Optional.empty()),
                    RunSpec.EVERYTHING,
                    runLog,
                    new ProgressAdapter(Progress.NONE));
            assertThat(runLog.entries(RunLog.Outcome.FAILED)).isEmpty();
            assertThat(runLog.entries(RunLog.Outcome.BUILT)).hasSize(1);
            return new Cost(
                    read.size(),
                    written.get(),
                    opened.get(),
                    services.snapshots().receiptsParsed(),
                    asked.get(),
                    services.snapshots().receiptsRead());
        }
    }

    private Cost nightAfter(int from, int days) {
        for (int day = from; day < days; day++) {
            deliver(day);
            story.run();
        }
        return night(days);
    }

    /** The worst of ten nights, since the cache of a table's log is renewed at each tenth commit. */
    private Cost worstNightAfter(int from, int days) {
        IntStream.range(from, days - 10).forEach(this::deliver);
        story.run();
        nightAfter(days - 10, days - 1);
        List<Cost> nights =
                IntStream.range(days, days + 10).mapToObj(this::night).toList();
        ToLongFunction<ToLongFunction<Cost>> worst =
                part -> nights.stream().mapToLong(part).max().orElseThrow();
        return new Cost(
                worst.applyAsLong(Cost::read),
                worst.applyAsLong(Cost::written),
                worst.applyAsLong(Cost::opened),
                worst.applyAsLong(Cost::parsed),
                worst.applyAsLong(Cost::asked),
                worst.applyAsLong(Cost::receipts));
    }

    @Test
    void anIdleTableCostsOneListingHoweverLongItsHistory() {
        story.source("full", "columns: {v: string}").model("m", "kind: snapshot", "from bronze.\"full\"");
        Cost alone = nightAfter(0, 2);
        story.source("old", "").deliverDays("old", 0, 50);
        IntStream.range(0, 20).forEach(i -> story.model("idle" + i, "kind: snapshot", "from bronze.old"));
        story.run();
        story.run();

        Cost beside = night(3);

        assertThat(beside.receipts).isEqualTo(alone.receipts + 2);
        assertThat(beside.opened).isLessThanOrEqualTo(alone.opened + 5);
        // Each listing names the newest entry.
        assertThat(beside.asked).isLessThanOrEqualTo(alone.asked + 2 * 21 + 15);
    }

    @Test
    void aNightParsesAndOpensNoMoreAfter400DaysThanAfter40() {
        story.source("full", "columns: {v: string}").model("m", "kind: snapshot", "from bronze.\"full\"");
        Cost early = worstNightAfter(0, 40);
        Cost late = worstNightAfter(50, 400);
        assertThat(early.parsed).isBetween(2L, 40L);
        assertThat(late.parsed).isLessThanOrEqualTo(early.parsed);
        assertThat(late.opened).isBetween(1L, early.opened);
        assertThat(late.read).isEqualTo(early.read);
        assertThat(late.asked).isBetween(1L, early.asked + 5);
        // A table with news still has all its receipts read, though no more than once.
        assertThat(late.receipts).isBetween(800L, 2 * 410L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "kind: snapshot | from bronze.full",
                "kind: table | from bronze.full",
                "kind: interval; read: {bronze.events: 2d} | from bronze.events",
                "kind: append | from bronze.delta",
                "kind: merge; key: id | from bronze.delta",
                "kind: merge; key: id | from bronze.full",
                "kind: scd2; key: id | from bronze.full"
            })
    void aNightCostsTheSameAfterALongerHistory(String settings, String query) {
        story.source("full", "columns: {v: string}")
                .source("events", "delivery: events, event_time: ts")
                .source("delta", "delivery: delta, key: id, columns: {v: string}")
                .model("m", settings, query.replace("bronze.full", "bronze.\"full\""));
        Cost early = nightAfter(0, 3);
        assertThat(nightAfter(4, 9)).extracting(Cost::read, Cost::written).containsExactly(early.read, early.written);
        assertThat(early.read).isBetween(1L, 3L);
        assertThat(early.written).isBetween(4L, 5L);
    }
}
