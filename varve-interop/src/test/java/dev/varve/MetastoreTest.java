package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.spark.sql.SparkSession;
import org.apache.thrift.ProcessFunction;
import org.apache.thrift.TBase;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Hive's own Thrift server on Derby, and Delta on Spark as its reader. */
@Tag("slow")
public class MetastoreTest {
    private final int port = Servers.freePort();
    /** The same metastore without get_table, as from version 4.0.1 on. Spark's client still needs that call. */
    private final int newerPort = Servers.freePort();

    @RegisterExtension
    final Story story = new Story().set("metastore", "{uri: 'thrift://127.0.0.1:" + newerPort + "'}");

    /** Hive's own entry point listens on every address. This serves the same handler on loopback. */
    @SuppressWarnings("rawtypes")
    public static void main(String[] arguments) throws Exception {
        HiveConf settings = new HiveConf();
        Map.of(
                        "javax.jdo.option.ConnectionURL",
                        "jdbc:derby:memory:metastore;create=true",
                        "hive.metastore.warehouse.dir",
                        arguments[1],
                        "datanucleus.connectionPoolingType",
                        "DBCP",
                        "datanucleus.schema.autoCreateAll",
                        "true",
                        "hive.metastore.schema.verification",
                        "false")
                .forEach(settings::set);
        var handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
        Map<String, ProcessFunction<IHMSHandler, ? extends TBase>> calls = new HashMap<>();
        TThreadPoolServer newer = server(arguments[2], new ThriftHiveMetastore.Processor<>(handler, calls) {});
        assertThat(calls.remove("get_table")).isNotNull();
        new Thread(newer::serve).start();
        server(arguments[0], new ThriftHiveMetastore.Processor<>(handler)).serve();
    }

    private static TThreadPoolServer server(String port, TProcessor processor) throws Exception {
        var socket = new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)));
        return new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(processor));
    }

    private static List<String> rows(SparkSession spark, String query) {
        return spark.sql(query).collectAsList().stream()
                .map(row -> row.mkString(" "))
                .toList();
    }

    @Test
    void sparkFindsTablesByNameOnceTheMetastoreIsUp(@TempDir Path warehouse) throws Exception {
        assertThat(story.hr().run().warnings())
                .anyMatch(warning ->
                        warning.startsWith("Cannot reach the metastore") && warning.contains("the next run registers"));

        Process metastore = Servers.start(
                "metastore",
                Map.of(),
                Servers.java(
                        "-Dderby.stream.error.file=target/derby.log",
                        MetastoreTest.class.getName(),
                        String.valueOf(port),
                        warehouse.toUri().toString(),
                        String.valueOf(newerPort)));
        Servers.awaitPort(port);
        assertThat(story.run().warnings()).isEmpty();
        try (SparkSession spark = Spark.builder()
                .config("spark.hadoop.hive.metastore.uris", "thrift://127.0.0.1:" + port)
                .enableHiveSupport()
                .getOrCreate()) {
            assertThat(rows(spark, "select id, name from silver.staff where _slice = '" + D25 + "' order by id"))
                    .isEqualTo(story.staff(D25));

            story.model(
                            "silver.staff",
                            "kind: snapshot; columns: {code: {description: " + "x".repeat(300) + "}}",
                            "select id > 1 as id, code from bronze.employees")
                    .run();
            HiveConf client = new HiveConf();
            client.set("hive.metastore.uris", "thrift://127.0.0.1:" + port);
            HiveMetaStoreClient hive = new HiveMetaStoreClient(client);
            assertThat(hive.getTable("silver", "staff").getSd().getCols().get(1).getComment())
                    .isEqualTo("x".repeat(255) + "…");
            hive.close();
            assertThat(rows(spark, "describe silver.staff")).contains("code string " + "x".repeat(300));
            story.rows("create table silver.free as select 1 as n");
            assertThat(rows(spark, "select n from silver.free")).containsExactly("1");
            assertThat(rows(spark, "select distinct id, code from silver.staff where _slice = '" + D23 + "'"))
                    .containsExactlyInAnyOrder("false HR", "true IT");

            story.rows("drop table silver.free");
            spark.sql("create view silver.theirs as select 7 as n");
            story.model("silver.theirs", "kind: table", "select 1 as n");
            assertThat(story.run().warnings()).singleElement().asString().contains("has another table of that name");
            assertThat(rows(spark, "show tables in silver"))
                    .containsExactlyInAnyOrder("silver staff false", "silver theirs false");
            assertThat(rows(spark, "select n from silver.theirs")).containsExactly("7");
        } finally {
            Servers.kill(metastore.toHandle());
        }
    }
}
