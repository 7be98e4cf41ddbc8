package dev.varve.spi;

import dev.varve.lake.table.TableMetadata;
import dev.varve.shared.schema.TableName;
import java.net.URI;

/** A catalog that gives tables their names for other tools. An optional part of Varve supplies it through {@link java.util.ServiceLoader}. */
public interface Metastore extends AutoCloseable {
    interface Provider {
        Metastore connect(URI address);
    }

    /** Makes the name stand for the table, unless it stands for someone else's. */
    void register(TableName name, URI location, TableMetadata metadata);

    /** Takes the name away if it stands for this location. No file is touched. */
    void unregister(TableName name, URI location);

    @Override
    void close();
}
