package dev.varve.lake.catalog;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.table.SnapshotCache;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The tables that have been dropped while a tag named them. Each waits aside, in a folder with its last name and its id, until no tag does. */
public record DroppedTables(Storage storage, SnapshotCache snapshots) {
    private static final String FOLDER = "_varve/dropped";

    /** @param tags those that still name it */
    public record Table(String place, TableName name, String id, List<String> tags) {}

    void keep(String place, TableSnapshot table) {
        new FolderMoves(storage).move(place, FOLDER + "/" + table.name() + "@" + Digest.of(table.id()));
    }

    public List<Table> all() {
        List<String> folders = storage.folders(FOLDER);
        List<Tags.Tag> tags = folders.isEmpty() ? List.of() : new Tags(storage).all();
        return folders.stream()
                .filter(folder -> folder.contains("@"))
                .map(folder -> {
                    String id = folder.substring(folder.indexOf('@') + 1);
                    return new Table(
                            FOLDER + "/" + folder,
                            TableName.parse(folder.substring(0, folder.indexOf('@'))),
                            id,
                            tags.stream()
                                    .filter(tag -> !namesIn(tag, id).isEmpty())
                                    .map(Tags.Tag::name)
                                    .toList());
                })
                .toList();
    }

    private static List<TableName> namesIn(Tags.Tag tag, String id) {
        return tag.tables().entrySet().stream()
                .filter(entry -> Digest.of(entry.getValue().id()).equals(id))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Returns the folders of a tag's dropped tables, by the names that the tag has for them. */
    Map<TableName, String> placesOf(Tags.Tag tag) {
        Map<TableName, String> places = new HashMap<>();
        all().forEach(table -> namesIn(tag, table.id).forEach(name -> places.put(name, table.place)));
        return places;
    }

    public TableSnapshot read(Table table) {
        return new DeltaTable(table.name, new TableFolder(storage, table.place), snapshots, false)
                .read(OptionalLong.empty());
    }

    public void delete(Table table) {
        storage.deleteFolder(table.place);
    }

    /** Deletes those that no tag names any more. Only for the lake's writer. */
    public void sweep() {
        all().stream().filter(table -> table.tags.isEmpty()).forEach(this::delete);
    }
}
