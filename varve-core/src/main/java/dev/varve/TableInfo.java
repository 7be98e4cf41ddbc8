package dev.varve;

import dev.varve.command.inspect.TableStatus;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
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
                workspace.catalog().location(table.name()),
                table.version(),
                TableStatus.rows(workspace.engines(), table),
                table.files().size(),
                table.files().stream().mapToLong(DataFile::size).sum(),
                ColumnInfo.of(table.schema(), metadata.comments()),
                metadata.partitionColumns(),
                metadata.givenProperties());
    }
}
