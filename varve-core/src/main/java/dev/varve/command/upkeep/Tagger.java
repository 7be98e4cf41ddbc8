package dev.varve.command.upkeep;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.run.OutdatedSlices;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** Names the present version of every table, and notes which slices are not up to date. */
public final class Tagger {
    private Tagger() {}

    public static Tags.Tag tag(WriteSession writer, String name) {
        Workspace workspace = writer.workspace();
        List<TableSnapshot> tables = workspace.tables().all().stream()
                .map(workspace.catalog()::snapshot)
                .filter(TableSnapshot::exists)
                .toList();
        OutdatedSlices unsettled = OutdatedSlices.of(workspace);
        return workspace
                .tags()
                .create(
                        name,
                        tables,
                        writer::recordDefinitions,
                        new Tags.Unsettled(slices(tables, unsettled::whyStale), slices(tables, unsettled::whyBlocked)),
                        workspace.now());
    }

    private static Map<String, List<String>> slices(
            List<TableSnapshot> tables, BiFunction<TableName, Slice, Optional<String>> why) {
        Map<String, List<String>> found = new TreeMap<>();
        tables.stream()
                .filter(table -> table.name().equals(table.name().owner()))
                .forEach(table -> table.state().slices().stream()
                        .filter(slice -> table.layout().storedAs(slice).equals(slice)
                                && why.apply(table.name(), slice).isPresent())
                        .forEach(slice -> found.computeIfAbsent(table.name().toString(), any -> new ArrayList<>())
                                .add(slice.toString())));
        return found;
    }
}
