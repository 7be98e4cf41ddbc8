package dev.varve.lake.cluster;

import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Function;

/**
 * What one task has to itself.
 *
 * @param scratch on the executor's disk. It goes when the task ends
 * @param storages gives the files below a path or an address
 */
public record TaskContext(
        EmbeddedSession session, Scratch scratch, FileLister lister, Function<String, Storage> storages) {
    /** Moves written files to a folder that every machine reaches. Of those without rows, one is kept if there is no other. */
    public ParquetOutput share(ParquetOutput written, Location folder) {
        return new ParquetOutput(
                written.schema(),
                written.withoutEmptyFiles().files().stream()
                        .map(file -> new ParquetFile(
                                move(Path.of(file.location().uri()), folder),
                                file.schema(),
                                file.rows(),
                                file.size(),
                                file.statistics()))
                        .toList());
    }

    private Location move(Path file, Location folder) {
        String name = UUID.randomUUID() + ".parquet";
        if (folder instanceof LocalLocation local) {
            try {
                Files.move(file, Files.createDirectories(local.path()).resolve(name));
            } catch (IOException e) {
                throw Failure.cannot("write to " + local.path() + " from an executor", e);
            }
        } else {
            URI address = folder.uri();
            storages.apply(JobSerializer.bucketOf(address))
                    .put(address.getPath().substring(1) + "/" + name, file);
        }
        return folder.child(name);
    }
}
