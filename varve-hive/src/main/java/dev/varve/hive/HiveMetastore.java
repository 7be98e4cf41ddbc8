package dev.varve.hive;

import static java.util.Objects.requireNonNullElse;

import dev.varve.lake.table.TableMetadata;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.spi.Metastore;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.jspecify.annotations.Nullable;

/** One connection to a metastore. Every table is external, so nothing done there deletes a file. */
public final class HiveMetastore implements Metastore {
    private static final int PATIENCE_MILLISECONDS = 20_000;
    private static final int LONGEST_COMMENT = 256;
    private static final String PATH = "path";
    private final URI address;
    private final TSocket socket;
    private final ThriftHiveMetastore.Client client;

    public static final class Plugin implements Metastore.Provider {
        @Override
        public Metastore connect(URI address) {
            try {
                return new HiveMetastore(address);
            } catch (TException e) {
                throw new Failure(
                        "Cannot reach the metastore at %s: %s."
                                .formatted(address, Failure.messageOf(requireNonNullElse(e.getCause(), e))),
                        e);
            }
        }
    }

    private HiveMetastore(URI address) throws TException {
        this.address = address;
        this.socket = new TSocket(address.getHost(), address.getPort(), PATIENCE_MILLISECONDS);
        socket.open();
        this.client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    }

    @Override
    public void register(TableName name, URI location, TableMetadata metadata) {
        try {
            if (!client.get_all_databases().contains(name.schema())) {
                client.create_database(new Database(name.schema(), "", null, Map.of()));
            }
            Optional<Table> existing = find(name);
            if (existing.isEmpty()) {
                client.create_table(describe(blank(name, location), metadata));
            } else if (isAt(existing.get(), location)) {
                reshape(describe(existing.get(), metadata));
            } else {
                throw new Failure(
                        "%s is not registered: the metastore at %s has another table of that name. Drop it there, or rename this one."
                                .formatted(name, address));
            }
        } catch (TException e) {
            throw refusal(name, e);
        }
    }

    /** A metastore may refuse to change a column's type. */
    private void reshape(Table table) throws TException {
        try {
            client.alter_table(table.getDbName(), table.getTableName(), table);
        } catch (InvalidOperationException e) {
            client.drop_table(table.getDbName(), table.getTableName(), false);
            client.create_table(table);
        }
    }

    @Override
    public void unregister(TableName name, URI location) {
        try {
            if (find(name).filter(table -> isAt(table, location)).isPresent()) {
                client.drop_table(name.schema(), name.table(), false);
            }
        } catch (TException e) {
            throw refusal(name, e);
        }
    }

    private Optional<Table> find(TableName name) throws TException {
        try {
            return Optional.of(get(name));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        }
    }

    /** Metastores have had the first call since 2.3, and lost the second in 4.0.1. */
    private Table get(TableName name) throws TException {
        try {
            return client.get_table_req(new GetTableRequest(name.schema(), name.table()))
                    .getTable();
        } catch (TApplicationException e) {
            if (e.getType() != TApplicationException.UNKNOWN_METHOD) {
                throw e;
            }
            return client.get_table(name.schema(), name.table());
        }
    }

    private Failure refusal(TableName name, TException cause) {
        return new Failure(
                "The metastore at %s did not take %s: %s. The next run tries again."
                        .formatted(address, name, Failure.messageOf(cause)),
                cause);
    }

    private static boolean isAt(Table table, URI location) {
        return table.isSetSd()
                && table.getSd().isSetSerdeInfo()
                && path(location)
                        .equals(requireNonNullElse(table.getSd().getSerdeInfo().getParameters(), Map.of())
                                .get(PATH));
    }

    /** Returns a location as Hadoop spells it. */
    private static String path(URI location) {
        String scheme = location.getScheme().equals("s3") ? "s3a://" + location.getAuthority() : "file:";
        return scheme + location.getPath().replaceFirst("/$", "");
    }

    /** Delta's readers take the path from the SerDe. Hive's own location is left to its default, so the metastore need not reach the lake. */
    private static Table blank(TableName name, URI location) {
        StorageDescriptor storage = new StorageDescriptor();
        storage.setInputFormat("org.apache.hadoop.mapred.SequenceFileInputFormat");
        storage.setOutputFormat("org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat");
        storage.setSerdeInfo(new SerDeInfo(
                name.table(), "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", Map.of(PATH, path(location))));
        Table table = new Table();
        table.setDbName(name.schema());
        table.setTableName(name.table());
        table.setOwner(System.getProperty("user.name"));
        table.setTableType("EXTERNAL_TABLE");
        table.setSd(storage);
        table.setPartitionKeys(List.of());
        // Spark takes the columns from the Delta log when this schema is empty.
        table.setParameters(new HashMap<>(Map.of(
                "EXTERNAL",
                "TRUE",
                "spark.sql.sources.provider",
                "delta",
                "spark.sql.sources.schema",
                "{\"type\":\"struct\",\"fields\":[]}",
                "spark.sql.partitionProvider",
                "catalog")));
        return table;
    }

    private static Table describe(Table table, TableMetadata metadata) {
        table.getSd()
                .setCols(metadata.schema().columns().stream()
                        .map(column -> new FieldSchema(
                                column.name(),
                                type(column.type()),
                                comment(metadata.comments().get(column.name()))))
                        .toList());
        table.putToParameters("comment", metadata.description());
        return table;
    }

    /** The metastore's own table holds 256 characters of a column's comment, and it refuses more. */
    private static @Nullable String comment(@Nullable String text) {
        return text == null ? null : Words.cut(text, LONGEST_COMMENT);
    }

    /** Varve spells types as Hive does, but for the whole numbers. */
    private static String type(ColumnType type) {
        Map<String, String> names = Map.of("byte", "tinyint", "short", "smallint", "integer", "int", "long", "bigint");
        return Pattern.compile("\\b(byte|short|integer|long)(?=$|[,>])")
                .matcher(type.toString())
                .replaceAll(name -> names.get(name.group()));
    }

    @Override
    public void close() {
        socket.close();
    }
}
