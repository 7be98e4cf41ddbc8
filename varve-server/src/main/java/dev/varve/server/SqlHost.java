package dev.varve.server;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.spi.Server;
import dev.varve.sqlport.SqlPort;
import dev.varve.sqlport.session.Host;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** Gives the SQL port the live project, and the limits that it shares with {@code /api/sql}. */
record SqlHost(LiveProject live, Host.Limits limits, Semaphore turns, Consumer<String> logger) implements Host {
    private static final long CONNECTIONS = 50;

    static SqlPort listen(Server.Options options, Optional<SSLContext> tls, LiveProject project, Queries queries) {
        if (project.current().readers().isEmpty()) {
            throw new UserError(
                    "--sql-port needs someone under readers in varve.yaml, such as readers: {analysts: {password: \"${ANALYSTS_PASSWORD}\", tables: [gold.*]}}.");
        }
        long connections = new EnvironmentVariables(options.environment()).number("VARVE_SQL_CONNECTIONS", CONNECTIONS);
        SqlPort port = new SqlPort(
                new InetSocketAddress(options.host(), options.sqlPort().orElseThrow()),
                tls,
                new SqlHost(
                        project,
                        new Host.Limits(queries.limits().time(), (int) Math.min(connections, Integer.MAX_VALUE)),
                        queries.turns(),
                        options.log()));
        if (tls.isEmpty() && !port.address().getAddress().isLoopbackAddress()) {
            options.log()
                    .accept(
                            "warning: other machines can reach the SQL port, and without TLS its queries and rows travel in the clear. Set VARVE_TLS_CERT and VARVE_TLS_KEY.");
        }
        return port;
    }

    @Override
    public Host.Project project() {
        LiveProject.Version version = live.current();
        return new Host.Project(version.varve(), version.project().zone(), version.readers());
    }

    @Override
    public void log(String line) {
        logger.accept(line);
    }
}
