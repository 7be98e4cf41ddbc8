package dev.varve.law;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Tries edits in an environment while production goes on. The judge is a copy of the lake, in which the edited project simply runs. */
final class Trial {
    private final RunRequest all;

    private final World world;
    private final Story story;
    private final Story dev;
    private final Set<String> everFrozen = new HashSet<>();
    private Story main;

    Trial(World world) {
        this.world = world;
        this.all = RunRequest.all().date(world.lastDay()).allowLoss();
        this.story = world.story();
        this.dev = story.in("dev");
        this.main = story.fixed();
        // A tag records the project. An edit that production first ran after the environment began could not be edited
        // again there.
        story.varve()
                .upkeep()
                .deleteTag(story.varve().upkeep().tag("before_the_trial").name());
    }

    void take(Step step) {
        everFrozen.addAll(world.with("freeze_after"));
        if (step instanceof Step.Try attempt) {
            List<String> production = story.lakeFiles();
            sound(dev.varve().run(attempt.from() == null ? all : all.from(attempt.from())));
            assertThat(story.lakeFiles()).isEqualTo(production);
        } else if (step instanceof Step.Night night) {
            sound(main.varve().run(all));
            if (night.vacuums()) {
                main.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
            }
        } else if (step instanceof Step.Rename rename) {
            List<String> before = steps(story.varve().plan(all));
            world.rename(rename.table());
            // A source whose checks read the table is loaded again.
            if (!rename.table().equals("copies") || !world.with("files").contains("orders")) {
                assertThat(steps(story.varve().plan(all)))
                        .as("after the rename")
                        .containsExactlyInAnyOrderElementsOf(before);
            }
        } else if (step instanceof Step.Promote) {
            promote();
        } else {
            world.take(step);
        }
    }

    private static List<String> steps(RunReport report) {
        return Stream.concat(
                        report.loaded().stream().map(each -> World.shortName(each.table()) + each.slice()),
                        report.built().stream().map(each -> World.shortName(each.table()) + each.slice()))
                .toList();
    }

    private static RunReport sound(RunReport report) {
        assertThat(report.failed()).noneMatch(failed -> failed.message().contains("an error of its own"));
        return report;
    }

    void promote() {
        try (Story twin = new Story()) {
            FileUtils.copyDirectory(story.root().toFile(), twin.root().toFile());
            RunReport direct = sound(twin.varve().run(all));
            Status wanted = twin.varve().status();
            Set<String> unfinished = world.withReaders(LawTest.unfinished(direct));

            RunReport tried = sound(dev.varve().run(all));
            // An environment has a past of its own, in which other slices have frozen or expired.
            Set<String> protectedSlices = world.withReaders(Stream.of(unfinished, everFrozen, world.everKept())
                    .flatMap(Set::stream)
                    .collect(toSet()));
            assertThat(Contents.difference(
                            Contents.of(twin, wanted, protectedSlices),
                            Contents.of(dev, dev.varve().status(), protectedSlices)))
                    .as("in the environment")
                    .isEmpty();
            if (tried.succeeded() && tried.blocked().isEmpty()) {
                assertThat(dev.varve().run(all)).matches(RunReport::isIdle, "idle in the environment");
                assertThat(story.varve().environments().diff("dev", List.of()).untried())
                        .allMatch(untried -> untried.slices().equals(List.of("all")));
            }

            RunReport promoted = sound(story.varve().environments().promote("dev", all));
            assertThat(Contents.difference(
                            Contents.of(twin, wanted, unfinished),
                            Contents.of(story, story.varve().status(), unfinished)))
                    .as("in production")
                    .isEmpty();
            assertThat(promoted.built())
                    .as("computed again")
                    .allMatch(built -> built.adopted() || protectedSlices.contains(World.shortName(built.table())));
            if (promoted.succeeded() && promoted.blocked().isEmpty()) {
                assertThat(story.varve().run(all)).matches(RunReport::isIdle, "idle");
                assertThat(story.varve().verify(List.of()).differences()).isEmpty();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        main = story.fixed();
    }
}
