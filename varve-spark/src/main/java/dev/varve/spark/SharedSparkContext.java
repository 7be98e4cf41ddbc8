package dev.varve.spark;

import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.classic.SparkSession;
import scala.runtime.BoxedUnit;

/** The one {@code SparkContext} that a process may have. The last of its users stops it, unless the program around Varve started it. */
final class SharedSparkContext {
    private static final int PATIENCE_MILLISECONDS = 10_000;
    private static Optional<SharedSparkContext> current = Optional.empty();

    private final SparkContext context;
    private final Optional<Map<String, String>> own;
    private final Shipment shipment;
    private int users;

    private SharedSparkContext(SparkContext context, Optional<Map<String, String>> own) {
        this.context = context;
        this.own = own;
        this.shipment = new Shipment(context);
    }

    static synchronized SharedSparkContext acquire(SparkSettings settings) {
        SharedSparkContext driver = current.filter(SharedSparkContext::isAlive)
                .orElseGet(() -> SparkContext$.MODULE$.getActive().isDefined()
                        ? new SharedSparkContext(SparkContext.getOrCreate(), Optional.empty())
                        : start(settings));
        if (driver.own.filter(running -> !running.equals(settings.forContext())).isPresent()) {
            throw new Failure(
                    "This process runs Spark with another project's settings, and can run only one. Close that project first.");
        }
        current = Optional.of(driver);
        driver.users++;
        return driver;
    }

    private static SharedSparkContext start(SparkSettings settings) {
        checkReachable(settings.master());
        SparkConf conf = new SparkConf()
                .set(
                        "spark.sql.warehouse.dir",
                        Path.of(System.getProperty("java.io.tmpdir"), "varve-warehouse")
                                .toString());
        settings.forContext().forEach(conf::set);
        try {
            if (!settings.isLocal()) {
                Shipment.addS3Client(conf);
            }
            return new SharedSparkContext(new SparkContext(conf), Optional.of(settings.forContext()));
        } catch (Exception e) {
            throw new Failure(
                    "Cannot start Spark at %s: %s. Check spark in varve.yaml."
                            .formatted(settings.master(), SparkCalls.explain(e)),
                    e);
        }
    }

    /** Checks that the master is reachable. Spark itself would retry for a minute, and give the reason only in its log. */
    private static void checkReachable(String master) {
        Matcher one = Pattern.compile("spark://([\\w.-]+):(\\d{1,5})").matcher(master);
        if (one.matches()) {
            try (Socket socket = new Socket()) {
                socket.connect(
                        new InetSocketAddress(
                                InetAddress.getAllByName(one.group(1))[0], Integer.parseInt(one.group(2))),
                        PATIENCE_MILLISECONDS);
            } catch (IOException e) {
                throw Failure.cannot("reach Spark's master at " + master, e);
            }
        }
    }

    SparkContext context() {
        return context;
    }

    Shipment shipment() {
        return shipment;
    }

    boolean isAlive() {
        return !context.isStopped();
    }

    SparkSession newSession(SparkSettings settings, ZoneId zone) {
        SparkSession.Builder builder = SparkSession.builder().withExtensions(extensions -> {
            extensions.injectResolutionRule(session -> new TableBindings());
            return BoxedUnit.UNIT;
        });
        settings.forSession(zone).forEach(builder::config);
        SparkSession session = builder.create();
        CastByName.addTo(session);
        return session;
    }

    void release() {
        synchronized (SharedSparkContext.class) {
            if (--users == 0 && own.isPresent()) {
                SparkCalls.make(() -> {
                    context.stop();
                    shipment.close();
                    return context;
                });
            }
        }
    }
}
