package dev.varve.pipeline.plan;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.lake.engine.duckdb.DuckDbEngine;
import dev.varve.lake.engine.duckdb.EngineLimits;
import dev.varve.project.Project;
import dev.varve.project.ProjectReader;
import dev.varve.project.Source;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The planners, on receipts alone: no file, no engine and no clock. */
class PlannerTest {
    private static final LocalDate TODAY = LocalDate.of(2020, 6, 30);
    private static final TableName T = TableName.parse("t");
    private static final TableName M = TableName.parse("m");

    @AutoClose
    private static final DuckDbEngine ENGINE =
            new DuckDbEngine(EngineLimits.ofTheLake(new EnvironmentVariables(Map.of()), false, 1));

    private final NavigableMap<Slice, Receipt> loaded = new TreeMap<>();
    private final NavigableMap<Slice, Receipt> built = new TreeMap<>();
    private final Map<Slice, Blocker> blockers = new HashMap<>();
    private final Map<String, Recipe> recipes = new HashMap<>();
    private Project project;
    private PlanScope scope = PlanScope.everything(TODAY);
    private AppliedSettings applied = AppliedSettings.NONE;
    private long version;

    /** The source t, and the model m that reads it. */
    private void define(String source, String model) {
        project = ProjectReader.parse(
                Path.of(""),
                Map.of(
                        "varve.yaml",
                        "sources: {t: {files: 't_{date}*.csv', " + source + "}}",
                        "models/m.sql",
                        "/*---\n{" + model + "}\n---*/ from t"),
                Map.of(),
                ENGINE);
    }

    private void deliver(String day, String... eventDays) {
        EventHours hours = new EventHours(Stream.of(eventDays)
                .map(event -> Slice.parse(event).start(ZoneOffset.UTC))
                .toList());
        LoadedFile file =
                new LoadedFile(new LandedFile("t_" + day + ".csv", 1, "", "old"), Digest.randomId(), 1, 0, hours);
        loaded.put(
                Slice.parse(day),
                Receipt.pending(
                                Slice.parse(day),
                                1,
                                new Receipt.Delivered(source().settingsHash(project.zone()), List.of(file)))
                        .committedAt(++version));
    }

    private Source source() {
        return (Source) project.definitions().get(T);
    }

    private TableState state(TableName name, NavigableMap<Slice, Receipt> receipts) {
        return new TableState(
                name,
                version,
                Schema.EMPTY,
                "",
                ColumnIds.of(""),
                Set.of(),
                receipts,
                recipes,
                name.equals(M) ? applied : AppliedSettings.NONE,
                Optional.empty());
    }

    /** Plans the model, and takes the plan as done. */
    private ModelPlan run() {
        ResolvedModel resolved = ResolvedModel.of(project, project.models().get(0));
        Upstream upstream = new Upstream() {
            @Override
            public TableState state(TableName table) {
                return PlannerTest.this.state(table, table.equals(T) ? loaded : built);
            }

            @Override
            public Inputs inputs(ResolvedModel reader) {
                return new Inputs(
                        List.of(new InputTimeline(
                                reader.input(T), state(T), BlockedSlices.of(blockers), project.zone())),
                        Map.of());
            }

            @Override
            public Optional<ResolvedModel> resolved(TableName table) {
                return Optional.empty();
            }
        };
        ModelPlan plan = ModelPlanner.plan(resolved, state(M, built), upstream.inputs(resolved), scope, upstream);
        applied = plan.settings();
        recipes.put(resolved.recipe().hash(), resolved.recipe());
        plan.drops().forEach(built::remove);
        plan.builds().forEach(build -> built.put(build.slice(), Receipt.pending(build.slice(), 1, build.origin())));
        return plan;
    }

    private String builds() {
        return run().builds().stream()
                .collect(groupingBy(
                        ModelPlan.Build::reason,
                        LinkedHashMap::new,
                        Collectors.mapping(ModelPlan.Build::slice, Collectors.toList())))
                .entrySet()
                .stream()
                .map(group -> Slice.fold(group.getValue()) + ": " + group.getKey())
                .collect(joining("; "));
    }

    private void limit(String from, String to, PlanScope.Mode mode) {
        scope = new PlanScope(
                TODAY,
                TODAY,
                Optional.ofNullable(from).map(Slice::parse),
                Optional.ofNullable(to).map(Slice::parse),
                mode,
                Set.of(),
                PlanScope.Pins.UNCHANGED,
                Repairs.none());
    }

    @Test
    void aFullDeliveryMakesStaleTheSlicesUpToTheNext() {
        define("", "kind: snapshot");
        deliver(D23);
        deliver(D26);
        assertThat(builds()).isEqualTo("2020-06-23..2020-06-26: new");
        assertThat(builds()).isEmpty();
        deliver(D24);
        assertThat(builds()).isEqualTo("2020-06-24..2020-06-25: t 2020-06-24 arrived");
        deliver(D24);
        assertThat(builds()).isEqualTo("2020-06-24..2020-06-25: t 2020-06-24 was corrected");
    }

    @Test
    void aChangeLogMakesStaleAllLaterSlices() {
        define("delivery: delta, key: id", "kind: snapshot");
        Stream.of(D23, D24, D26).forEach(this::deliver);
        run();
        deliver(D24);
        assertThat(run().builds()).extracting(build -> build.slice().toString()).containsExactly(D24, D25, D26);
        define("delivery: delta, key: id, order_by: seq", "kind: snapshot");
        assertThat(builds()).isEqualTo("2020-06-23..2020-06-26: the settings of t changed");
    }

    @Test
    void aCorrectedEventsFileMakesStaleWhatItTouchedAndWhatItTouches() {
        define("delivery: events, event_time: ts", "kind: interval");
        deliver(D26, D23, D26);
        deliver("2020-06-27", D24);
        run();
        deliver("2020-06-27", D25);
        assertThat(run().builds()).extracting(build -> build.slice().toString()).containsExactly(D24, D25);
    }

    @Test
    void noSliceFallsBackPastAFailedDelivery() {
        define("", "kind: snapshot");
        deliver(D23);
        deliver(D26);
        blockers.put(Slice.parse(D24), Blocker.failed(T, Slice.parse(D24)));
        assertThat(Slice.fold(run().blocked().bySlice().keySet())).isEqualTo("2020-06-24..2020-06-25");
    }

    @Test
    void aFailedEventsDeliveryBlocksEverySliceAndDropsNone() {
        define("delivery: events, event_time: ts", "kind: interval");
        deliver(D24, D23, D24);
        run();
        loaded.clear();
        blockers.put(Slice.parse(D26), Blocker.failed(T, Slice.parse(D26)));
        BlockedSlices blocked = run().blocked();
        assertThat(blocked.bySlice()).containsKeys(Slice.parse(D23), Slice.parse(D24));
        assertThat(blocked.ofTable()).isPresent();
        assertThat(built).hasSize(2);
    }

    @Test
    void absurdEventTimesPlanNoMillionSlices() {
        define("delivery: events, event_time: ts", "kind: interval, grain: hour");
        deliver(D23, "1900-01-01", "9999-12-31");
        assertThat(run().findings().refusal())
                .hasValueSatisfying(refusal -> assertThat(refusal).contains("1900-01-01T00", "start:"));
        define("delivery: events, event_time: ts", "kind: interval, grain: hour, start: 2020-06-30");
        assertThat(builds()).isEqualTo("2020-06-30T00..2020-06-30T23: new");
    }

    @Test
    void whatToBuiltStaysAndOtherSlicesOutOfRangeGo() {
        define("", "kind: snapshot");
        deliver(D23);
        deliver(D24);
        limit(null, D26, PlanScope.Mode.STALE);
        run();
        scope = PlanScope.everything(TODAY);
        loaded.remove(Slice.parse(D23));
        assertThat(run().drops()).containsExactly(Slice.parse(D23));
        assertThat(Slice.fold(built.keySet())).isEqualTo("2020-06-24..2020-06-26");
    }

    @Test
    void frozenSlicesStayUntilForced() {
        define("", "kind: snapshot, freeze_after: 2d");
        deliver(D23);
        deliver(D26);
        run();
        deliver(D23);
        assertThat(Slice.fold(run().held().reasons().keySet())).isEqualTo("2020-06-23..2020-06-24");
        limit(D23, D23, PlanScope.Mode.FORCE);
        assertThat(builds()).isEqualTo("2020-06-23: t 2020-06-23 was corrected");
    }

    @Test
    void oneChangeThatRebuildsAWholeHistoryIsWarnedOf() {
        define("", "kind: snapshot");
        deliver("2020-01-01");
        deliver(D26);
        assertThat(run().findings().warnings()).isEmpty();
        deliver("2020-01-01");
        assertThat(run().findings().warnings())
                .singleElement()
                .asString()
                .contains("177 of its 178 slices", "freeze_after");
    }

    @Test
    void keepThinsOldSlicesToMonthEnds() {
        define("keep: {all: 2d, month_ends: 3mo}", "");
        Stream.of("2020-01-31", "2020-04-01", "2020-04-20", "2020-05-31", D23, D25, D26)
                .forEach(this::deliver);
        assertThat(Slice.fold(
                        source().rules().keep().orElseThrow().expired(state(T, loaded), Instant.MAX, project.zone())))
                .isEqualTo("2020-01-31, 2020-04-01, 2020-06-23");
    }

    private List<String> loads(String... paths) {
        Listing listing = new Listing(
                Stream.of(paths)
                        .map(path -> new Listing.Arrival(
                                new LandedFile(path, 1, "", "old"),
                                source().landing().files().date(path)))
                        .toList(),
                Set.of(),
                Set.of(),
                Set.of(),
                paths.length == 0,
                List.of());
        return new SourcePlanner(
                        source(),
                        state(T, loaded),
                        new SourceChecks(
                                ResolvedModel.of(project, source().checksAsModel()), new Inputs(List.of(), Map.of())),
                        new NoEvidence(),
                        scope,
                        project.zone())
                .plan(listing).loads().stream()
                        .flatMap(load -> load.read().stream())
                        .map(LandedFile::path)
                        .toList();
    }

    @Test
    void pickTakesTheLastNameWithDigitsAsNumbers() {
        define("pick: last", "");
        assertThat(loads("t_2020-06-23.csv", "t_2020-06-23_v10.csv", "t_2020-06-23_v9.csv"))
                .containsExactly("t_2020-06-23_v10.csv");
    }

    @Test
    void onlySettingsThatShapeRowsReloadFiles() {
        define("", "");
        deliver(D23);
        define("delivery: full, on_bad_row: fail, description: x, valid_for: 3d", "");
        assertThat(loads("t_2020-06-23.csv")).isEmpty();
        define("nulls: NA", "");
        assertThat(loads("t_2020-06-23.csv")).hasSize(1);
        assertThat(loads()).isEmpty();
    }

    /** These plans need nothing but receipts and listings. */
    private static final class NoEvidence implements SourceEvidence {
        @Override
        public boolean isProduction() {
            return true;
        }

        @Override
        public boolean wasLoadedToday(Receipt receipt) {
            return true;
        }

        @Override
        public Optional<Overlap> compare(Slice slice, LoadedFile loaded, LandedFile present) {
            throw new AssertionError("asked for rows");
        }

        @Override
        public Map<Slice, String> changedByEdit(
                String before, Source edited, SourceChecks checks, Map<Slice, List<LoadedFile>> files) {
            return Map.of();
        }
    }
}
