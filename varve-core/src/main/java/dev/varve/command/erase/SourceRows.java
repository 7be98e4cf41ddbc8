package dev.varve.command.erase;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.load.ErasedValues;
import dev.varve.project.Source;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes the erased rows out of the files of a source and of its rejects. */
final class SourceRows {
    private final Source source;
    private final ErasedValues erased;
    private final QueryContext context;
    private final Map<String, Boolean> searched = new HashMap<>();

    SourceRows(Source source, ErasedValues erased, QueryContext context) {
        this.source = source;
        this.erased = erased;
        this.context = context;
    }

    boolean isOf(TableName table) {
        return table.owner().equals(source.name());
    }

    /** Returns the other rows of some files, or empty if they have no erased one. */
    Optional<ParquetOutput> without(TableSnapshot version, List<DataFile> files) {
        TableSnapshot latest = context.catalog().snapshot(version.name());
        if (!files.stream().map(DataFile::path).allMatch(searched::containsKey)) {
            // One pass over the latest version serves most slices.
            search(latest, latest.files());
            search(version, files);
        }
        return files.stream().noneMatch(file -> searched.getOrDefault(file.path(), false))
                ? Optional.empty()
                : Optional.of(context.write(context.scan(version, files)
                        .where("NOT " + Sql.group(condition(version)))
                        .as(version.schema().filter(name -> !name.equals(SystemColumns.SLICE)))));
    }

    private void search(TableSnapshot version, List<DataFile> files) {
        List<DataFile> unknown = files.stream()
                .filter(file -> !searched.containsKey(file.path()))
                .toList();
        List<DataFile> hit = context.filesWith(version, unknown, rows -> rows.where(condition(version)));
        unknown.forEach(file -> searched.put(file.path(), false));
        hit.forEach(file -> searched.put(file.path(), true));
    }

    private String condition(TableSnapshot version) {
        return version.name().equals(source.name()) ? erased.matches(version.schema()) : erased.mentioned();
    }
}
