package dev.varve.spi;

import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** A project's server, which an optional part of Varve supplies through {@link java.util.ServiceLoader}. */
public interface Server extends AutoCloseable {
    /**
     * @param port 0 for any that is free
     * @param sqlPort likewise, or empty if readers are not served
     * @param log takes one line at a time, from any thread
     */
    record Options(
            Path root,
            Map<String, String> environment,
            String host,
            int port,
            OptionalInt sqlPort,
            Clock clock,
            Consumer<String> log) {}

    interface Provider {
        Server start(Options options);
    }

    static Server start(Options options) {
        Provider provider = OptionalParts.find("server", Provider.class, any -> true);
        return OptionalParts.within(provider.getClass(), () -> provider.start(options));
    }

    /** The web page's address, with the token if the server made one up. */
    String link();

    /** Returns the address at which readers connect, if they are served. */
    Optional<String> sqlLink();

    /** Returns once the run at work has committed what it has finished. */
    @Override
    void close();
}
