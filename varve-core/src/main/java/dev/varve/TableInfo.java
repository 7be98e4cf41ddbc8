package dev.varve;

import dev.varve.catalog.Workspace;
import dev.varve.inspect.TableStatus;
import dev.varve.table.DataFile;
import dev.varve.table.TableMetadata;
import dev.varve.table.TableSnapshot;
import java.util.List;
import java.util.Map;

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
        TableMetadata metadata = table.metadata();
        return new TableInfo(
                table.name().toString(),
                TableStatus.kind(workspace.project(), table),
                metadata.description(),
                workspace
                        .catalog()
                        .overlay()
                        .map(overlay -> overlay.location(table.name()))
                        .orElse(workspace.catalog().folder(table.name()).location()),
                table.version(),
                workspace.rows(table),
                table.files().size(),
                table.files().stream().mapToLong(DataFile::size).sum(),
                ColumnInfo.of(table.schema(), metadata.comments()),
                metadata.partitionColumns(),
                metadata.givenProperties());
    }
}
