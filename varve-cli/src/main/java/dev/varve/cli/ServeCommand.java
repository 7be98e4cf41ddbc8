package dev.varve.cli;

import dev.varve.Internals;
import dev.varve.Varve;
import dev.varve.spi.Server;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Run the jobs, and serve the API, the web page and Delta Sharing.",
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

    @Override
    int run(Varve varve, Output output) {
        if (port < 0 || port > HIGHEST_PORT) {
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
                () -> Server.start(new Server.Options(folder(), variables, host, port, clock, log)))) {
            Terminal.onInterrupt(() -> stop.complete(true));
            output.result(Map.of("url", server.link()), out -> out.println("Serving " + server.link()));
            stop.join();
            log.accept("Stopping.");
        }
        return 0;
    }
}
