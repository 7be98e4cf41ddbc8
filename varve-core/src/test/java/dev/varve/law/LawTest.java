package dev.varve.law;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Servers;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Properties of any history, on seeded random ones. {@code -Dlaw.histories=N} tries more, and {@code -Dlaw.first=N} others.
 * A failure is shrunk to the fewest steps that still show it.
 */
class LawTest {
    private static final Pattern ADVICE = Pattern.compile("varve run (\\S+) --allow-loss");

    @TestFactory
    Stream<DynamicTest> anyHistoryEndsWithTheRowsOfARunFromScratch() {
        return forEachSeed(
                seed -> holds(new Dice(seed, Dice.Freedom.WITHIN_THE_LAW).history(), "", LawTest::checkTheLaw));
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> theLawHoldsOfModelsInPython() {
        Servers.program("python-with-arrow");
        return forEachSeed(seed -> holdsOf(new Dice(seed, Dice.Freedom.WITHIN_THE_LAW).history(), "", steps -> {
                    try (World world = new World(steps, true)) {
                        checkTheLaw(world);
                    }
                }))
                .limit(Long.getLong("law.histories", 4));
    }

    @TestFactory
    Stream<DynamicTest> theIndexedPlanIsTheFullOneAndABatchEqualsItsSlicesOneByOne() {
        return forEachSeed(seed -> holdsOf(
                new Dice(seed, seed % 4 < 2 ? Dice.Freedom.WITHIN_THE_LAW : Dice.Freedom.WITH_ONLY_COPIES).history(),
                "",
                Shortcuts::check));
    }

    @TestFactory
    Stream<DynamicTest> aMistakeThatIsTakenBackLeavesTheRowsThatWereThere() {
        return forEachSeed(seed -> {
            Dice dice = new Dice(seed, Dice.Freedom.WITH_ONLY_COPIES);
            History history = dice.history();
            List<Step.Edit> mistakes = Stream.generate(dice::edit).limit(3).toList();
            holds(
                    history,
                    "\nand then, each taken back: " + mistakes,
                    world -> mistakes.forEach(mistake -> checkTakingBack(world, mistake)));
        });
    }

    @TestFactory
    Stream<DynamicTest> whatIsTriedAndPromotedEqualsWhatARunInProductionGives() {
        return forEachSeed(seed -> {
            Dice dice = new Dice(seed, Dice.Freedom.WITHIN_THE_LAW);
            History history = dice.history();
            List<Step> steps = dice.trial();
            holds(history, "\nand then: " + steps, world -> {
                Trial trial = new Trial(world);
                steps.forEach(trial::take);
                trial.promote();
            });
        });
    }

    @TestFactory
    Stream<DynamicTest> whatATagShowedItShowsForEver() {
        return forEachSeed(seed -> {
            Dice dice = new Dice(seed, Dice.Freedom.WITH_ONLY_COPIES);
            History history = dice.history();
            List<List<Step>> sequels = Stream.generate(dice::sequel).limit(2).toList();
            holds(history.withPerson(), "\nand then, each after a tag: " + sequels, world -> {
                Album album = new Album(world);
                for (List<Step> sequel : sequels) {
                    album.tag();
                    sequel.forEach(world::take);
                    album.check();
                }
                world.story().varve().upkeep().optimize(null, List.of(), Upkeep.TARGET_SIZE);
                world.story().varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
                album.check();
                album.checkAfterErasing();
            });
        });
    }

    @TestFactory
    Stream<DynamicTest> anEraseLeavesTheLakeOfAHistoryWithoutThePerson() {
        return forEachSeed(seed -> {
            History history = new Dice(seed, Dice.Freedom.WITHIN_THE_LAW).frozenHistory();
            holdsOf(history, "\nand then the erase", Erasure::check);
        });
    }

    @TestFactory
    Stream<DynamicTest> aClosedSliceNeverChangesAndAfterAReopenTheLawHoldsAgain() {
        return forEachSeed(seed -> holds(
                new Dice(seed, Dice.Freedom.WITHIN_THE_LAW).closedHistory(),
                "\nand then a forced run, and a reopen",
                world -> {
                    world.run(RunRequest.select("*").force().allowLoss());
                    world.closed().check();
                    world.closed().reopenAll();
                    checkTheLaw(world);
                }));
    }

    @TestFactory
    Stream<DynamicTest> theEffectsAddUpToTheChangeOfTheStoredFigure() {
        return forEachSeed(seed -> {
            Dice dice = new Dice(seed, Dice.Freedom.WITH_ONLY_COPIES);
            History history = dice.history();
            List<List<Step>> sequels = Stream.generate(dice::sequel).limit(2).toList();
            holds(history, "\nand then, each after a tag: " + sequels, world -> Explanations.checkSums(world, sequels));
        });
    }

    @TestFactory
    Stream<DynamicTest> eachEffectIsWhatARunGivesAfterThatCause() {
        return forEachSeed(seed -> {
            Dice dice = new Dice(seed, Dice.Freedom.WITHIN_THE_LAW);
            History history = dice.openHistory();
            List<Step> causes = dice.causes();
            holdsOf(history, "\nand then: " + causes, steps -> Explanations.checkEffects(steps, causes));
        });
    }

    /** Each reader's rows are compared as text with what its query gives now over the source, so that no sign of a zero is lost. */
    @TestFactory
    Stream<DynamicTest> noReaderIsSparedWhoseRowsWouldDiffer() {
        List<Readers.Reader> all =
                Stream.concat(Readers.COMMON.stream(), Readers.DUCKDB.stream()).toList();
        return forEachSeed(seed -> {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            List<String> queries = IntStream.range(0, 8)
                    .mapToObj(i -> all.get((int) ((seed * 8 + i) % all.size())).query())
                    .toList();
            String kind = random.nextBoolean() ? "table" : "snapshot";
            try (Story story = SmallValues.define(new Story(), random.nextInt(4) == 0 ? "view" : kind)) {
                IntStream.range(0, queries.size()).forEach(i -> story.model("r" + i, "kind: " + kind, queries.get(i)));
                SmallValues values = new SmallValues(random);
                String history = "";
                for (int step = 0; step < 6; step++) {
                    history += values.correct().deliver(story);
                    story.run(step > 0 && random.nextInt(4) == 0 ? "+t" : "*");
                    if (story.varve().plan(RunRequest.all()).isIdle()) {
                        assertThat(story.rows(differences(queries))).as(history).isEmpty();
                    }
                }
            }
        });
    }

    private static String differences(List<String> queries) {
        return IntStream.range(0, queries.size())
                .mapToObj(i -> """
                        select $$%s$$ where (select list(q::varchar order by q::varchar) from (select columns('^[^_]') from r%s) q) is distinct from (
                        with t as (select k, a, s, d::double as d, n, l from bronze.raw) select list(q::varchar order by q::varchar) from (%1$s) q)""".formatted(queries.get(i), i))
                .collect(joining(" union all "));
    }

    private static Stream<DynamicTest> forEachSeed(LongConsumer check) {
        long first = Long.getLong("law.first", 0);
        Long histories = Long.getLong("law.histories");
        // This history has a second erase meet a version that the first has purged.
        LongStream rare = LongStream.of(320).limit(Seeds.count(0, 1));
        return (histories == null
                        ? LongStream.concat(Seeds.of(3, 20), rare)
                        : LongStream.range(first, first + histories))
                .mapToObj(seed -> DynamicTest.dynamicTest("history " + seed, () -> {
                    try {
                        check.accept(seed);
                    } catch (AssertionError e) {
                        throw new AssertionError("Repeat it with -Dlaw.first=%s -Dlaw.histories=1.".formatted(seed), e);
                    }
                }));
    }

    private static void holds(History history, String ending, Consumer<World> property) {
        holdsOf(history, ending, steps -> {
            try (World world = new World(steps)) {
                property.accept(world);
            }
        });
    }

    private static void holdsOf(History history, String ending, Consumer<History> property) {
        if (failure(history, property) != null) {
            History least = history.shrunk(shorter -> failure(shorter, property) != null);
            Throwable cause = failure(least, property);
            throw new AssertionError(least + ending, cause);
        }
    }

    private static Throwable failure(History history, Consumer<History> property) {
        return catchThrowable(() -> property.accept(history));
    }

    /** With keep, freezing and pins in force, verify is the judge. Once they are lifted, a run from scratch is. */
    private static void checkTheLaw(World world) {
        RunReport report = world.run(RunRequest.all().allowLoss());
        if (report.succeeded() && report.blocked().isEmpty()) {
            assertThat(world.run(RunRequest.all())).matches(RunReport::isIdle, "idle");
            assertThat(world.story().varve().verify(List.of()).differences()).isEmpty();
        }
        report = liftExceptions(world);
        assertThat(report.failed()).noneMatch(failed -> failed.message().contains("an error of its own"));
        try (Story scratch = new Story()) {
            FileUtils.copyDirectory(
                    world.story().root().toFile(),
                    scratch.root().toFile(),
                    file -> !file.getName().equals("lake"));
            RunReport fresh = scratch.varve().run(RunRequest.all().date(world.lastDay()));
            Status status = world.story().varve().status();
            Set<String> unfinished = world.withReaders(Stream.concat(
                            unfinished(report).stream(),
                            status.tables().stream()
                                    .filter(table -> !table.pinned().isEmpty())
                                    .map(Status.Table::table))
                    .collect(toSet()));
            List<String> rows = Contents.of(world.story(), status, unfinished);
            assertThat(unfinished).containsAll(unfinished(fresh));
            assertThat(Contents.difference(Contents.of(scratch, scratch.varve().status(), unfinished), rows))
                    .isEmpty();

            world.clearFiles();
            assertThat(unfinished).containsAll(unfinished(world.run(RunRequest.all())));
            assertThat(Contents.difference(rows, Contents.of(world.story(), status, unfinished)))
                    .as("without files")
                    .isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Set<String> unfinished(RunReport report) {
        return Stream.concat(
                        report.failed().stream().map(RunReport.Failed::table),
                        report.blocked().stream().map(RunReport.Blocked::table))
                .map(World::shortName)
                .collect(toSet());
    }

    /** Only a table that has had keep is forced, so that any other slice which is wrongly taken for fresh still shows. */
    private static RunReport liftExceptions(World world) {
        world.restoreFiles();
        // A pattern that matches nothing withdraws nothing, and a column that only a withdrawn file had is remembered.
        for (String source : world.with("files")) {
            world.edit(new Step.Edit(
                    source, "files", world.setting(source, "files").replace(".cvs", "")));
            String name =
                    source.equals("names") || world.setting(source, "files").endsWith(source + ".csv")
                            ? source
                            : source + "_" + world.lastDay();
            world.admit(name + ".csv");
            world.take(new Step.Deliver(
                    name + ".csv",
                    List.of("op,id,seq,v,ts,name,extra", "U,1,0,2," + world.lastDay() + "T09:00:00Z,last,x")));
        }
        // Nor can exclude withdraw a delivery that keep has dropped.
        world.everKept().forEach(world::admitAllOf);
        for (String setting : List.of("keep", "freeze_after")) {
            world.with(setting).forEach(table -> world.edit(new Step.Edit(table, setting, null)));
        }
        world.run(RunRequest.select("*").unpin().allowLoss());
        for (Status.Table table : world.story().varve().status().tables()) {
            if (!table.kind().equals("rejects") && world.everKept().contains(World.shortName(table.table()))) {
                world.run(RunRequest.select(table.table()).force().allowLoss());
                world.run(RunRequest.all().allowLoss());
            }
        }
        return world.run(RunRequest.all().allowLoss());
    }

    private static void checkTakingBack(World world, Step.Edit mistake) {
        settle(world);
        Status before = world.story().varve().status();
        Set<String> thinned = world.withReaders(world.everKept());
        // An unsliced model over a thinned source is rebuilt from what is left, as the manual says.
        Set<String> exempt = world.withReaders(before.tables().stream()
                .filter(table -> (Set.of("table", "merge").contains(table.kind()) && thinned.contains(table.table()))
                        || isStuck(table)
                        || hasNeverLoaded(table)
                        || matchesNothing(world, table))
                .map(table -> World.shortName(table.table()))
                .collect(toSet()));
        List<String> rows = Contents.of(world.story(), before, exempt);

        Runnable undo = world.edit(mistake);
        RunReport mistaken = world.run(RunRequest.all());
        undo.run();
        RunReport mended = settle(world);

        assertThat(Stream.concat(mistaken.failed().stream(), mended.failed().stream()))
                .noneMatch(failed -> failed.message().contains("an error of its own"));
        assertThat(Contents.difference(
                        rows, Contents.of(world.story(), world.story().varve().status(), exempt)))
                .as("after %s", mistake)
                .isEmpty();
    }

    /** Its own pattern matches nothing, and so withdraws nothing that a mistaken one has loaded. */
    private static boolean hasNeverLoaded(Status.Table table) {
        return table.table().startsWith("bronze.") && table.slices().isEmpty() && table.rows() == 0;
    }

    private static boolean matchesNothing(World world, Status.Table table) {
        return table.table().startsWith("bronze.")
                && world.setting(World.shortName(table.table()), "files").endsWith(".cvs");
    }

    /** A table that cannot be built keeps whatever it has, and says so. That includes what a mistake has built. */
    private static boolean isStuck(Status.Table table) {
        return !table.kind().equals("view")
                && !(table.blocked().isEmpty() && table.failed().isEmpty());
    }

    /** Runs, and gives --allow-loss to each table that asks for it, as one may for slices that a mistake has made. */
    private static RunReport settle(World world) {
        RunReport report = world.run(RunRequest.all());
        for (int round = 0; round < Graph.MODELS.size(); round++) {
            List<String> refused = Stream.concat(
                            report.failed().stream().map(RunReport.Failed::message), report.warnings().stream())
                    .flatMap(text -> ADVICE.matcher(text).results())
                    .map(advice -> advice.group(1))
                    .toList();
            if (refused.isEmpty()) {
                break;
            }
            world.run(RunRequest.select(refused).allowLoss());
            report = world.run(RunRequest.all());
        }
        return report;
    }
}
