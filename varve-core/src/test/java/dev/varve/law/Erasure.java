package dev.varve.law;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Status;
import dev.varve.Upkeep;
import dev.varve.VarveException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Erases one person from every source. The judge is a twin lake, to which the same things have happened without that person. */
final class Erasure {
    private Erasure() {}

    /** Returns the erases, up to the first that is refused, which must have changed nothing. */
    static List<Upkeep.Erased> of(World world) {
        List<Upkeep.Erased> done = new ArrayList<>();
        for (String source : sources(world)) {
            List<String> before = world.story().lakeFiles();
            try {
                done.add(world.story()
                        .varve()
                        .upkeep()
                        .erase(source, "id", History.PERSON, Upkeep.Reach.BY_VALUE, Upkeep.Mode.CARRY_OUT));
            } catch (VarveException e) {
                assertThat(e).hasMessageContaining("--allow-loss");
                assertThat(world.story().lakeFiles()).isEqualTo(before);
                break;
            }
        }
        return done;
    }

    private static List<String> sources(World world) {
        return world.story().varve().status().tables().stream()
                .filter(table -> table.table().startsWith("bronze.")
                        && !table.kind().equals("rejects")
                        && table.version() != null)
                .map(Status.Table::table)
                .toList();
    }

    static void check(History history) {
        try (World twin = new World(history);
                World world = new World(history.withPerson())) {
            Set<String> unfinished =
                    new HashSet<>(LawTest.unfinished(twin.run(RunRequest.all().allowLoss())));
            unfinished.addAll(LawTest.unfinished(world.run(RunRequest.all().allowLoss())));
            List<Upkeep.Erased> erases = of(world);
            // The person's rows may have failed a check, and so have given the lake another past.
            if (erases.size() < sources(world).size() || !world.failures().equals(twin.failures())) {
                return;
            }
            erases.forEach(erased -> unfinished.addAll(LawTest.unfinished(erased.report())));
            // A frozen slice stays, empty, even if only the person's rows had called for it.
            Map<String, List<String>> slices = twin.story().varve().status().tables().stream()
                    .collect(toMap(Status.Table::table, Status.Table::slices));
            world.story().varve().status().tables().stream()
                    .filter(table -> world.with("freeze_after").contains(table.table())
                            && table.slices().size() > slices.get(table.table()).size())
                    .forEach(table -> unfinished.add(table.table()));
            Set<String> leftOut = world.withReaders(unfinished);
            List<String> wanted = Contents.of(twin.story(), twin.story().varve().status(), leftOut);
            assertThat(Contents.difference(
                            wanted,
                            Contents.of(world.story(), world.story().varve().status(), leftOut)))
                    .isEmpty();

            world.run(RunRequest.all().allowLoss());
            assertThat(Contents.difference(
                            wanted,
                            Contents.of(world.story(), world.story().varve().status(), leftOut)))
                    .as("a night later")
                    .isEmpty();
        }
    }
}
