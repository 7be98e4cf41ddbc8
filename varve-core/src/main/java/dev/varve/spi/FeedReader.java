package dev.varve.spi;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.project.Feed;
import dev.varve.shared.schema.TableColumns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Consumer;

/**
 * Reads what is new from a {@link Feed}, into files that intake can load. An optional part of Varve supplies it through {@link
 * java.util.ServiceLoader}. It keeps no state: it is told where the last commit left off.
 */
public interface FeedReader extends AutoCloseable {
    /** Whether to keep to the stored position, or to go on without it where that is lost or unwanted. */
    enum Resume {
        STRICTLY,
        ANYHOW
    }

    /**
     * @param zone of the watermark's times that name none
     * @param columns those that the table has or declares
     * @param position as the last committed batch gave it; empty at first
     */
    record Request(
            Feed feed,
            Path root,
            ZoneId zone,
            Clock clock,
            TableColumns columns,
            JsonNode position,
            Resume resume,
            Consumer<String> warnings) {}

    /**
     * @param files by the name that their rows get in {@code _file}
     * @param position to be committed with their rows
     */
    record Batch(SortedMap<String, Path> files, JsonNode position) {}

    interface Provider {
        Feed.Type type();

        FeedReader open(Request request);
    }

    /** Returns the next batch, or empty once everything that was there at the start has been read. */
    Optional<Batch> next(EngineSession session, Scratch scratch) throws IOException;

    @Override
    void close();
}
