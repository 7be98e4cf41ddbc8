package dev.varve.lake.table.kernel;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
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
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Reads Delta logs. Listing domains and reading statistics need Kernel's internal classes; they go no further than here. */
public final class KernelLog {
    private final Storage storage;

    private final String folder;

    public KernelLog(Storage storage, String folder) {
        this.storage = storage;
        this.folder = folder;
    }

    /** The given version, or the latest, or empty if the folder holds no table. */
    public Optional<LogState> replay(OptionalLong version) {
        Engine engine = engine();
        try {
            Table table = Table.forPath(engine, StorageFileIo.TABLE);
            SnapshotImpl snapshot = (SnapshotImpl)
                    (version.isPresent()
                            ? table.getSnapshotAsOfVersion(engine, version.getAsLong())
                            : table.getLatestSnapshot(engine));
            Protocol protocol = snapshot.getProtocol();
            Metadata metadata = snapshot.getMetadata();
            Map<String, String> domains = new TreeMap<>();
            snapshot.getActiveDomainMetadataMap()
                    .forEach((domain, value) -> domains.put(domain, value.getConfiguration()));
            return Optional.of(new LogState(
                    snapshot.getVersion(),
                    new LogState.ProtocolAction(
                            protocol.getMinReaderVersion(),
                            protocol.getMinWriterVersion(),
                            protocol.getReaderFeatures(),
                            protocol.getWriterFeatures()),
                    new LogState.MetadataAction(
                            metadata.getId(),
                            metadata.getName().orElse(""),
                            metadata.getCreatedTime().orElse(0L),
                            metadata.getSchemaString(),
                            snapshot.getPartitionColumnNames(),
                            metadata.getConfiguration(),
                            metadata.getDescription().orElse("")),
                    files(snapshot, engine),
                    domains));
        } catch (TableNotFoundException e) {
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            throw failure("read", e);
        }
    }

    public void checkpoint(long version) {
        Engine engine = engine();
        try {
            Table.forPath(engine, StorageFileIo.TABLE).checkpoint(engine, version);
        } catch (IOException | RuntimeException | LinkageError e) {
            if (!(e instanceof CheckpointAlreadyExistsException)) {
                throw failure("checkpoint", e);
            }
        }
    }

    private Engine engine() {
        return DefaultEngine.create(new StorageFileIo(storage, folder));
    }

    private Failure failure(String verb, Throwable cause) {
        URISyntaxException unescaped = ExceptionUtils.throwableOfType(cause, URISyntaxException.class);
        String detail = unescaped != null
                ? "its writer has not escaped the path %s, as the Delta protocol asks. Have it written without such characters in the name of a partition column."
                        .formatted(Words.quote(unescaped.getInput()))
                : Failure.messageOf(cause).replace(StorageFileIo.TABLE + "/", "");
        return new Failure(
                "Cannot %s the Delta log of %s: %s".formatted(verb, storage.location(folder), detail), cause);
    }

    private List<LogState.File> files(SnapshotImpl snapshot, Engine engine) throws IOException {
        List<LogState.File> files = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches =
                ((ScanImpl) snapshot.getScanBuilder().build()).getScanFiles(engine, true)) {
            while (batches.hasNext()) {
                try (CloseableIterator<Row> rows = batches.next().getRows()) {
                    rows.forEachRemaining(row -> {
                        AddFile add = new AddFile(row.getStruct(row.getSchema().indexOf("add")));
                        files.add(new LogState.File(
                                add.getPath(),
                                texts(add.getPartitionValues()),
                                add.getSize(),
                                add.getModificationTime(),
                                add.getStatsJson().orElse(""),
                                add.getTags().map(KernelLog::texts).orElse(Map.of()),
                                add.getDeletionVector().map(this::deletions)));
                    });
                }
            }
        }
        return files;
    }

    /** Returns the id that {@link LogState.Deletions} has for the {@code deletionVector} of an action. */
    public static String deletionsId(JsonNode vector) {
        return new DeletionVectorDescriptor(
                        vector.path("storageType").asText(),
                        vector.path("pathOrInlineDv").asText(),
                        vector.hasNonNull("offset")
                                ? Optional.of(vector.path("offset").asInt())
                                : Optional.empty(),
                        vector.path("sizeInBytes").asInt(),
                        vector.path("cardinality").asLong())
                .getUniqueId();
    }

    private LogState.Deletions deletions(DeletionVectorDescriptor vector) {
        return new LogState.Deletions(vector.getUniqueId(), vector.getCardinality(), () -> {
            try {
                return LongStream.of(DeletionVectorUtils.loadNewDvAndBitmap(engine(), StorageFileIo.TABLE, vector)
                                ._2
                                .toArray())
                        .sorted()
                        .boxed()
                        .toList();
            } catch (RuntimeException e) {
                throw failure("read a deletion vector in", e);
            }
        });
    }

    /** Converts a map of Kernel's. Null and empty values are left out. */
    private static Map<String, String> texts(MapValue values) {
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
