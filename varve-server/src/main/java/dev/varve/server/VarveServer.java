package dev.varve.server;

import dev.varve.server.job.Alerts;
import dev.varve.server.job.Scheduler;
import dev.varve.server.page.AuditPages;
import dev.varve.server.page.EnvironmentPages;
import dev.varve.server.page.OverviewPage;
import dev.varve.server.page.PeriodPage;
import dev.varve.server.page.RunPages;
import dev.varve.server.page.Site;
import dev.varve.server.page.SlicePages;
import dev.varve.server.page.SqlPage;
import dev.varve.server.page.TablePages;
import dev.varve.server.run.RunQueue;
import dev.varve.server.sharing.Sharing;
import dev.varve.server.view.Charts;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.spi.Server;
import dev.varve.sqlport.SqlPort;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinBindException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Puts the server together. */
public final class VarveServer implements Server {
    private static final long LARGEST_BODY = 1 << 20;
    private static final long LONGEST_LINK_SECONDS = 3_600;

    private final LiveProject project;
    private final RunQueue runs;
    private final Scheduler scheduler;
    private final OwnerAuth auth;
    private final Javalin http;
    private final String host;
    private final Optional<SSLContext> tls;
    private final Optional<SqlPort> sqlPort;

    public static final class Plugin implements Server.Provider {
        @Override
        public Server start(Options options) {
            LiveProject project = new LiveProject(
                    options.root(),
                    options.environment(),
                    options.clock(),
                    options.log(),
                    options.sqlPort().isPresent());
            try {
                project.current();
                return new VarveServer(project, options);
            } catch (RuntimeException e) {
                project.close();
                throw e;
            }
        }
    }

    private VarveServer(LiveProject project, Options options) {
        this.project = project;
        this.host = options.host();
        this.auth = new OwnerAuth(options.environment(), options.clock());
        this.runs = new RunQueue(project, options.log());
        Alerts alerts = new Alerts(project, runs, () -> auth.publicUrl().orElseGet(this::base), options.log());
        this.scheduler = new Scheduler(project, runs, alerts, options.log());
        StatusCache statuses = new StatusCache(project, runs);
        EnvironmentVariables variables = new EnvironmentVariables(options.environment());
        this.tls = Tls.of(variables);
        Queries queries = new Queries(project, QueryLimits.of(variables));
        Metrics metrics = new Metrics(project, runs, statuses);
        Sharing sharing = new Sharing(
                project, auth, Duration.ofSeconds(variables.number("VARVE_LINK_SECONDS", LONGEST_LINK_SECONDS)));
        this.http = Javalin.create(config -> {
            configure(config, options.log());
            tls.ifPresent(
                    keys -> config.jetty.addConnector((server, settings) -> secure(server, settings, keys, options)));
            config.requestLogger.http(metrics::count);
            metrics.addTo(config.routes);
            new Api(project, runs, queries, auth).addTo(config.routes);
            new PeriodApi(project, statuses).addTo(config.routes);
            sharing.addTo(config.routes);
            Site site = new Site(project, alerts, auth);
            site.addTo(config.routes);
            new OverviewPage(site, statuses, runs, scheduler).addTo(config.routes);
            new TablePages(site, statuses, queries, new Charts(queries)).addTo(config.routes);
            new SlicePages(site, statuses, runs, queries).addTo(config.routes);
            new AuditPages(site, statuses, queries).addTo(config.routes);
            new PeriodPage(site, statuses).addTo(config.routes);
            new RunPages(site, runs).addTo(config.routes);
            new SqlPage(site, queries).addTo(config.routes);
            new EnvironmentPages(site, statuses, queries).addTo(config.routes);
        });
        // The port is taken before any job starts, so that a second server cannot disturb the first.
        try {
            http.start(options.host(), options.port());
        } catch (JavalinBindException e) {
            throw new Failure(
                    "Cannot listen on %s:%s. Choose another --port or --host."
                            .formatted(options.host(), options.port()),
                    e);
        }
        try {
            this.sqlPort = options.sqlPort().isPresent()
                    ? Optional.of(SqlHost.listen(options, tls, project, queries))
                    : Optional.empty();
        } catch (RuntimeException e) {
            http.stop();
            throw e;
        }
        runs.start();
        scheduler.start();
    }

    private static void configure(JavalinConfig config, Consumer<String> log) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.http.maxRequestSize = LARGEST_BODY;
        config.http.prefer405over404 = true;
        config.routes.before(context -> context.header("X-Content-Type-Options", "nosniff")
                .header("Cache-Control", "no-store")
                .header("Referrer-Policy", "same-origin"));
        config.routes.exception(
                HttpResponseException.class, (problem, context) -> answer(HttpError.of(problem, log), context));
        config.routes.exception(Exception.class, (problem, context) -> answer(HttpError.of(problem, log), context));
    }

    /** The client checks the certificate's names. Jetty's own check would refuse a health probe by address. */
    private static ServerConnector secure(
            org.eclipse.jetty.server.Server server, HttpConfiguration usual, SSLContext keys, Options options) {
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(keys);
        HttpConfiguration settings = new HttpConfiguration(usual);
        settings.addCustomizer(new SecureRequestCustomizer(false));
        ServerConnector connector = new ServerConnector(server, factory, new HttpConnectionFactory(settings));
        connector.setHost(options.host());
        connector.setPort(options.port());
        return connector;
    }

    private static void answer(HttpError error, Context context) {
        context.status(error.status());
        if (error.status() == HttpStatus.TOO_MANY_REQUESTS) {
            context.header("Retry-After", "5");
        }
        if (context.path().startsWith(Sharing.PREFIX)) {
            Api.send(context, Map.of("errorCode", error.status().name(), "message", Failure.messageOf(error)));
        } else if (context.path().startsWith("/api")) {
            Api.send(context, Map.of("error", Failure.messageOf(error)));
        } else {
            Site.refuse(context, error);
        }
    }

    @Override
    public String link() {
        return base() + "/" + auth.madeUpToken().map(token -> "?token=" + token).orElse("");
    }

    @Override
    public Optional<String> sqlLink() {
        return sqlPort.map(
                port -> "postgresql://" + hostName() + ":" + port.address().getPort() + "/varve");
    }

    private String base() {
        return (tls.isPresent() ? "https://" : "http://") + hostName() + ":" + http.port();
    }

    private String hostName() {
        return host.equals("0.0.0.0") || host.equals("::") ? "localhost" : host.contains(":") ? "[" + host + "]" : host;
    }

    @Override
    public void close() {
        sqlPort.ifPresent(SqlPort::close);
        scheduler.close();
        runs.close();
        http.stop();
        project.close();
    }
}
