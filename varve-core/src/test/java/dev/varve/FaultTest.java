package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.command.environment.Environment;
import dev.varve.command.environment.EnvironmentLake;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runs;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Breaks the storage at each of a command's operations in turn. Every slice stays whole, and the same command then finishes the job. */
public class FaultTest {
    private static final Set<String> WRITES =
            Set.of("putIfAbsent", "put", "moveIn", "delete", "deleteFolder", "moveFolder", "prune");
    private static final Set<String> READS = Set.of("read", "open", "find", "list", "folders", "walk");
    private static final List<String> TABLES = List.of("bronze.t", "bronze.t__rejects", "days", "merged", "free");

    protected enum Fault {
        /** The process dies before a write. */
        DEATH_BEFORE,
        DEATH_AFTER,
        /** A write happens, and is reported as failed; a commit as of unknown outcome. */
        DOUBT,
        /** A write does not happen, and is reported likewise. */
        LOSS,
        UNREADABLE
    }

    protected enum Job {
        RUN(lakehouse ->
                Runs.run(lakehouse.get(), RunSpec.EVERYTHING, new RunLog(), new ProgressAdapter(Progress.NONE))),
        UPDATE(lakehouse -> new SqlRunner(
                        lakehouse.get(), SqlRequest.of("update free set n = 9 where n = 1"), Progress.NONE)
                .run()
                .close()),
        OPTIMIZE(lakehouse ->
                new Upkeep(lakehouse, Progress.NONE, false).optimize("free", List.of(), Upkeep.TARGET_SIZE)),
        VACUUM(lakehouse ->
                new Upkeep(lakehouse, Progress.NONE, false).vacuum("days", Duration.ZERO, Upkeep.Mode.CARRY_OUT)),
        RESTORE(lakehouse -> new Upkeep(lakehouse, Progress.NONE, false).restore("days", 0)),
        ERASE(lakehouse ->
                new Upkeep(lakehouse, Progress.NONE, false).erase("bronze.t", "v", "secret", Upkeep.Mode.CARRY_OUT)),
        RENAME(RUN.work),
        CLOSE(lakehouse -> new Periods(lakehouse, Progress.NONE, false).close(D23, List.of())),
        REOPEN(lakehouse -> new Periods(lakehouse, Progress.NONE, false).reopen(D23, List.of())),
        PROMOTE(lakehouse -> new Environments(any -> (ProductionLake) lakehouse.get(), Progress.NONE, false)
                .promote("dev", RunRequest.all())),
        /** In this and the next, it is the environment's storage that breaks. */
        ENV_RUN(RUN.work),
        ENV_DROP(lakehouse -> ((EnvironmentLake) lakehouse.get()).environment().drop(Waiting.SILENTLY));

        @SuppressWarnings("ImmutableEnumChecker")
        private final Consumer<Supplier<Lakehouse>> work;

        Job(Consumer<Supplier<Lakehouse>> work) {
            this.work = work;
        }

        boolean isInEnvironment() {
            return this == ENV_RUN || this == ENV_DROP;
        }
    }

    private static final class Death extends Error {}

    private static final class Saboteur implements InvocationHandler {
        private Storage disk;
        private final Fault fault;
        private int remaining;

        Storage of(Storage sound) {
            disk = sound;
            return (Storage)
                    Proxy.newProxyInstance(Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, this);
        }

        Saboteur(Fault fault, int spared) {
            this.fault = fault;
            this.remaining = spared;
        }

        boolean hasStruck() {
            return remaining < 0;
        }

        @Override
        public synchronized Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            boolean dies = fault == Fault.DEATH_BEFORE || fault == Fault.DEATH_AFTER;
            if (dies && hasStruck()) {
                throw new Death();
            }
            boolean strikes =
                    (fault == Fault.UNREADABLE ? READS : WRITES).contains(method.getName()) && remaining-- == 0;
            try {
                Object result = strikes && fault != Fault.DEATH_AFTER && fault != Fault.DOUBT
                        ? null
                        : method.invoke(disk, arguments);
                if (!strikes || (!dies && method.getName().equals("putIfAbsent"))) {
                    return strikes ? Storage.Outcome.UNKNOWN : result;
                }
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            throw dies ? new Death() : new Failure("The disk failed.");
        }
    }

    @RegisterExtension
    final Story story = new Story(environment()).set("lake", lake());

    protected Map<String, String> environment() {
        return Map.of();
    }

    protected String lake() {
        return "lake";
    }

    protected List<Fault> faults() {
        return List.of(Fault.values());
    }

    private static Map<String, byte[]> files(Storage lake) {
        return lake.walk(".").stream()
                .filter(file -> !file.key().contains("_varve/lock"))
                .collect(toMap(Storage.Entry::key, file -> lake.read(file.key()).orElseThrow()));
    }

    private static void putBack(Map<String, byte[]> saved, Storage lake) {
        Set<String> present = lake.walk(".").stream()
                .map(Storage.Entry::key)
                .filter(key -> !key.contains("_varve/lock"))
                .collect(toSet());
        present.stream().filter(key -> !saved.containsKey(key)).forEach(lake::delete);
        saved.forEach((key, content) -> {
            if (!present.contains(key) || key.contains("/_varve")) {
                lake.put(key, content);
            }
        });
    }

    private void assertNoFileHolds(String value, Storage lake, String told) {
        try (LocalCopies copies = new LocalCopies()) {
            String paths = lake.walk(".").stream()
                    .map(Storage.Entry::key)
                    .filter(key -> key.endsWith(".parquet"))
                    .map(key -> Sql.path(copies.add(lake.locate(key).hold())))
                    .collect(joining(", "));
            assertThat(story.rows("from read_parquet([" + paths
                            + "], union_by_name = true, hive_partitioning = false) t where t::text like '%" + value
                            + "%'"))
                    .as(told)
                    .isEmpty();
        }
        files(lake)
                .forEach((key, content) -> assertThat(new String(content, UTF_8))
                        .as(told + ": " + key)
                        .doesNotContain(value));
    }

    /** For each slice of each table, its rows. */
    private Map<String, String> slices(Job job) {
        boolean isThere =
                job.isInEnvironment() && !story.varve().environments().list().isEmpty();
        return (isThere ? story.in("dev") : story)
                        .rows(TABLES.stream()
                                .map(table ->
                                        "select '%s' || coalesce(to_json(t) ->> '_slice', ''), list_sort(list(json_merge_patch(to_json(t), '{\"_inserted_at\": null, \"_sources\": null}')::text)) from %1$s t group by 1"
                                                .formatted(table))
                                .collect(joining(" union all ")))
                        .stream()
                        .collect(toMap(row -> row.substring(0, row.indexOf(' ')), row -> row));
    }

    private void attempt(Job job, Services services, UnaryOperator<Storage> breaking) {
        Storage lake = services.storage(story.root(), lake());
        Function<Storage, ProductionLake> open = storage ->
                new ProductionLake(services.read(story.root()), storage, services, warning -> {}, Optional.empty());
        job.work.accept(() -> job.isInEnvironment()
                ? new EnvironmentLake(
                        open.apply(lake),
                        new Environment(
                                "dev", breaking.apply(services.storage(story.root(), lake() + "/_varve/env/dev"))))
                : open.apply(breaking.apply(lake)));
    }

    private void prepare(Job job) {
        String days = "kind: snapshot; change_feed: true";
        story.source("t", "key: id, on_bad_row: quarantine")
                .model("days", days, "from bronze.t")
                .model("merged", "kind: merge; key: id", "from bronze.t");
        if (job == Job.RENAME) {
            story.withoutSource("t")
                    .source("old", "files: 'landing/t_{date}*', key: id, on_bad_row: quarantine")
                    .model("days", days, "from bronze.old")
                    .model("merged", "kind: merge; key: id", "from bronze.old");
        }
        story.deliver("t", D23, "id,v", "1,a", "2,secret", "3").run();
        story.deliver("t", D23, "id,v", "1,b", "2,secret", "4").run();
        story.rows("create table free as select 1 as n");
        story.rows("insert into free values (2)");
        if (job == Job.RENAME) {
            story.withoutSource("old")
                    .source("t", "key: id, on_bad_row: quarantine, was: bronze.old")
                    .model("days", days, "from bronze.t")
                    .model("merged", "kind: merge; key: id", "from bronze.t");
        }
        if (job == Job.CLOSE || job == Job.REOPEN) {
            story.model("counts", "kind: snapshot", "select count(*) as n from days")
                    .run();
        }
        if (job == Job.REOPEN) {
            story.varve().periods().close(D23, List.of());
        }
        if (job == Job.PROMOTE || job.isInEnvironment()) {
            story.model("days", days, "select id, upper(v) as v from bronze.t")
                    .deliver("t", D25, "id,v", "8,e", "9")
                    .in("dev")
                    .run();
        }
        if (job == Job.RUN || job == Job.PROMOTE || job == Job.ENV_RUN) {
            story.deliver("t", D23, "id,v", "1,c", "5").deliver("t", D24, "id,v", "6,d", "7");
        }
    }

    @Test
    public void aStatementThatDiesAtAnyWriteLeavesItsTableWhole() {
        breakEachOperation(Job.UPDATE, List.of(Fault.DEATH_BEFORE));
    }

    @Test
    public void aRunThatDiesAtAnyWriteLeavesEachSliceWhole() {
        breakEachOperation(Job.RUN, List.of(Fault.DEATH_BEFORE));
    }

    @ParameterizedTest
    @EnumSource(Job.class)
    @Tag("slow")
    public void noFaultLeavesHalfASliceOrAnUnfinishedJob(Job job) {
        breakEachOperation(job, faults());
    }

    private List<String> closedTables() {
        return story.varve().status().tables().stream()
                .filter(table -> !table.closed().isEmpty())
                .map(Status.Table::table)
                .toList();
    }

    /** Readers see the one outcome at once, and the next writer keeps to it. */
    private void assertClosedWholeOrNotAtAll(Job job, String told) {
        List<String> closed = closedTables();
        assertThat(closed).as(told).isIn(List.of(), List.of("days", "counts"));
        assertThat(story.varve().upkeep().tags()).as(told).hasSize(job == Job.CLOSE && closed.isEmpty() ? 0 : 1);
        assertThat(story.run(RunRequest.select("days", "counts").force()).built())
                .as(told)
                .hasSize(closed.isEmpty() ? 2 : 0);
        assertThat(closedTables()).as(told).isEqualTo(closed);
    }

    private void breakEachOperation(Job job, List<Fault> kinds) {
        prepare(job);
        try (Services services = new Services(environment(), Clock.systemUTC())) {
            Supplier<Storage> lake = () -> services.storage(story.root(), lake());
            Map<String, byte[]> saved = files(lake.get());
            Map<String, String> before = slices(job);
            attempt(job, services, UnaryOperator.identity());
            Map<String, String> after = slices(job);
            int faults = 0;
            for (Fault fault : kinds) {
                for (int spared = 0; ; spared++, faults++) {
                    putBack(saved, lake.get());
                    Saboteur saboteur = new Saboteur(fault, spared);
                    Throwable thrown = Assertions.catchThrowable(() -> attempt(job, services, saboteur::of));
                    if (!saboteur.hasStruck()) {
                        break;
                    }
                    String told = fault + " at operation " + spared;
                    assertThat(Stream.ofNullable(thrown))
                            .as(told)
                            .allMatch(problem -> problem instanceof Death
                                    || problem instanceof Failure
                                    || problem instanceof VarveException);
                    assertThat(slices(job))
                            .as(told)
                            .containsKeys(before.keySet().stream()
                                    .filter(after::containsKey)
                                    .toArray(String[]::new))
                            .allSatisfy((slice, rows) -> assertThat(rows).isIn(before.get(slice), after.get(slice)));
                    if (job == Job.CLOSE || job == Job.REOPEN) {
                        assertClosedWholeOrNotAtAll(job, told);
                        continue;
                    }
                    attempt(job, services, UnaryOperator.identity());
                    assertThat(slices(job)).as(told).isEqualTo(after);
                    if (job == Job.RENAME) {
                        assertThat(story.varve().tables()).as(told).doesNotContain("bronze.old", "bronze.old__rejects");
                        assertThat(story.varve().history("days"))
                                .as(told)
                                .extracting(HistoryEntry::operation)
                                .containsExactly("RENAME", "BUILD", "BUILD");
                    }
                    if (job == Job.ERASE) {
                        assertNoFileHolds("secret", lake.get(), told);
                    }
                }
            }
            assertThat(faults).isGreaterThan(kinds.size());
        }
    }
}
