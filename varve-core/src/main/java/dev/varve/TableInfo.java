package dev.varve;

import dev.varve.inspect.Standing;
import dev.varve.run.Workspace;
import dev.varve.table.DataFile;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** @param kind as in {@link Status.Table} */
public record TableInfo(
        String table,
        String kind,
        String description,
        String location,
        long version,
        long rows,
        int files,
        long bytes,
        List<ColumnInfo> columns,
        List<String> partitionColumns,
        Map<String, String> properties) {
    static TableInfo of(Workspace workspace, TableSnapshot table) {
        TableDefinition definition = table.definition();
        return new TableInfo(
                table.name().toString(),
                Standing.kind(workspace.project(), table),
                definition.description(),
                workspace.lake().folder(table.name()).location(),
                table.version(),
                workspace.rows(table),
                table.files().size(),
                table.files().stream().mapToLong(DataFile::size).sum(),
                ColumnInfo.of(table.schema()),
                definition.partitionColumns(),
                new TreeMap<>(definition.properties()));
    }
}
