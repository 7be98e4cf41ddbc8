package dev.varve.table.kernel;

import dev.varve.storage.Storage;
import dev.varve.value.Failure;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.CheckpointAlreadyExistsException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Reads Delta logs. Listing domains and reading statistics need Kernel's internal classes; they go no further than here. */
public final class KernelLog {
    private final Storage storage;

    public KernelLog(Storage storage) {
        this.storage = storage;
    }

    /** The given version, or the latest; nothing if the folder holds no table. */
    public Optional<Replay> replay(String folder, OptionalLong version) {
        Engine engine = engine();
        try {
            Table table = Table.forPath(engine, StorageFileIo.pathOf(folder));
            SnapshotImpl snapshot = (SnapshotImpl)
                    (version.isPresent()
                            ? table.getSnapshotAsOfVersion(engine, version.getAsLong())
                            : table.getLatestSnapshot(engine));
            Protocol protocol = snapshot.getProtocol();
            Metadata metadata = snapshot.getMetadata();
            Map<String, String> domains = new TreeMap<>();
            snapshot.getActiveDomainMetadataMap()
                    .forEach((domain, value) -> domains.put(domain, value.getConfiguration()));
            return Optional.of(new Replay(
                    snapshot.getVersion(),
                    protocol.getMinReaderVersion(),
                    protocol.getMinWriterVersion(),
                    protocol.getWriterFeatures(),
                    metadata.getId(),
                    metadata.getCreatedTime().orElse(0L),
                    metadata.getSchemaString(),
                    snapshot.getPartitionColumnNames(),
                    metadata.getConfiguration(),
                    metadata.getDescription().orElse(""),
                    files(snapshot, engine),
                    domains));
        } catch (TableNotFoundException e) {
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            throw failure("read", folder, e);
        }
    }

    public void checkpoint(String folder, long version) {
        Engine engine = engine();
        try {
            Table.forPath(engine, StorageFileIo.pathOf(folder)).checkpoint(engine, version);
        } catch (IOException | RuntimeException | LinkageError e) {
            if (!(e instanceof CheckpointAlreadyExistsException)) {
                throw failure("checkpoint", folder, e);
            }
        }
    }

    private Engine engine() {
        return DefaultEngine.create(new StorageFileIo(storage));
    }

    private Failure failure(String verb, String folder, Throwable cause) {
        String detail = Failure.messageOf(cause).replace(StorageFileIo.pathOf(""), "");
        return new Failure(
                "Cannot %s the Delta log of %s: %s".formatted(verb, storage.location(folder), detail), cause);
    }

    private static List<Replay.File> files(SnapshotImpl snapshot, Engine engine) throws IOException {
        List<Replay.File> files = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches =
                ((ScanImpl) snapshot.getScanBuilder().build()).getScanFiles(engine, true)) {
            while (batches.hasNext()) {
                try (CloseableIterator<Row> rows = batches.next().getRows()) {
                    rows.forEachRemaining(row -> {
                        AddFile add = new AddFile(row.getStruct(row.getSchema().indexOf("add")));
                        files.add(new Replay.File(
                                add.getPath(),
                                partition(add.getPartitionValues()),
                                add.getSize(),
                                add.getModificationTime(),
                                add.getStatsJson().orElse("")));
                    });
                }
            }
        }
        return files;
    }

    private static Map<String, String> partition(MapValue values) {
        Map<String, String> partition = new HashMap<>();
        for (int i = 0; i < values.getSize(); i++) {
            if (!values.getValues().isNullAt(i)
                    && !values.getValues().getString(i).isEmpty()) {
                partition.put(values.getKeys().getString(i), values.getValues().getString(i));
            }
        }
        return partition;
    }
}
