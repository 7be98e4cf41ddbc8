package dev.varve.cli;

import dev.varve.Internals;
import dev.varve.Varve;
import dev.varve.spi.Server;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Run the jobs, and serve the API, the web page, Delta Sharing and the SQL port.",
        footer = "  varve serve --port 8080")
final class ServeCommand extends VarveCommand {
    private static final int HIGHEST_PORT = 65_535;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            defaultValue = "${env:PORT:-8080}",
            description = "Default: PORT, or else 8080.")
    int port;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "Default: 127.0.0.1, which only this machine reaches. In a container, give 0.0.0.0.")
    String host = "127.0.0.1";

    @Option(
            names = "--sql-port",
            paramLabel = "PORT",
            description = "Also serve the project's readers, in PostgreSQL's protocol. Default: off.")
    @Nullable
    Integer sqlPort;

    @Override
    int run(Varve varve, Output output) {
        OptionalInt readers = sqlPort == null ? OptionalInt.empty() : OptionalInt.of(sqlPort);
        if (IntStream.concat(IntStream.of(port), readers.stream())
                .anyMatch(number -> number < 0 || number > HIGHEST_PORT)) {
            throw new UsageError("The port must be a number up to " + HIGHEST_PORT + ".");
        }
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        Clock clock = Clock.systemUTC();
        Consumer<String> log = line ->
                output.terminal().note(clock.instant().truncatedTo(ChronoUnit.SECONDS) + " " + Terminal.plain(line));
        Map<String, String> variables = new HashMap<>(System.getenv());
        varve.environment().ifPresent(name -> {
            varve.project();
            variables.put("VARVE_ENV", name);
        });
        try (Server server = Internals.translating(
                () -> Server.start(new Server.Options(folder(), variables, host, port, readers, clock, log)))) {
            Terminal.onInterrupt(() -> stop.complete(true));
            Map<String, String> links = new LinkedHashMap<>(Map.of("url", server.link()));
            server.sqlLink().ifPresent(link -> links.put("sql_url", link));
            output.result(links, out -> links.values().forEach(link -> out.println("Serving " + link)));
            stop.join();
            log.accept("Stopping.");
        }
        return 0;
    }
}
