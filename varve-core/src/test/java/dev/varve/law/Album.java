package dev.varve.law;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.SqlRequest;
import dev.varve.Status;
import dev.varve.VarveException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Makes tags, and remembers what each table and view showed when they were made. */
final class Album {
    private record Picture(String tag, String table, List<String> rows) {}

    private final World world;
    private final List<Picture> pictures = new ArrayList<>();
    private int tags;

    Album(World world) {
        this.world = world;
    }

    void tag() {
        String tag = "tag_" + tags++;
        world.story().varve().upkeep().tag(tag);
        for (Status.Table table : world.story().varve().status().tables()) {
            shown(table.table(), UnaryOperator.identity())
                    .ifPresent(rows -> pictures.add(new Picture(tag, table.table(), rows)));
        }
    }

    /** Empty if the query is refused, as that of a table which was never written is. */
    private Optional<List<String>> shown(String table, UnaryOperator<SqlRequest> asking) {
        try {
            return Optional.of(Contents.of(world.story(), List.of(table), asking).stream()
                    .map(row -> row.substring(row.indexOf('{')))
                    .toList());
        } catch (VarveException e) {
            assertThat(e).hasMessageNotContaining("an error of its own");
            return Optional.empty();
        }
    }

    private Optional<List<String>> shown(Picture picture) {
        return shown(world.currentName(picture.table()), request -> request.at(picture.tag()));
    }

    void check() {
        pictures.forEach(picture -> assertThat(shown(picture))
                .as("%s at %s", picture.table(), picture.tag())
                .contains(picture.rows()));
    }

    /** A tag no longer reaches a table whose history the erase took, nor a view of one. It never shows other rows. */
    void checkAfterErasing() {
        Set<String> purged = world.withReaders(Erasure.of(world).stream()
                .flatMap(erased -> erased.tables().stream())
                .map(World::shortName)
                .collect(Collectors.toSet()));
        pictures.forEach(picture -> {
            Optional<List<String>> now = shown(picture);
            if (now.isPresent() || !purged.contains(World.shortName(picture.table()))) {
                assertThat(now)
                        .as("%s at %s, after the erase", picture.table(), picture.tag())
                        .contains(picture.rows());
            }
        });
    }
}
