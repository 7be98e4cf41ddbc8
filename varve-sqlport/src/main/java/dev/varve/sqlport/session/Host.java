package dev.varve.sqlport.session;

import dev.varve.ProjectInfo;
import dev.varve.Varve;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** What the port needs of the server that it runs in. Its methods are called from several threads. */
public interface Host {
    /** The project at one moment. */
    record Project(Varve varve, ZoneId zone, List<ProjectInfo.Reader> readers) {
        Optional<ProjectInfo.Reader> reader(String name) {
            return readers.stream().filter(reader -> reader.name().equals(name)).findFirst();
        }
    }

    /**
     * @param queryTime how long the engine may work on a query, and how long one waits for its turn
     * @param resultTime how long a result may stay open
     * @param clientTime how long a client may take to read the next 64 kB
     * @param connections of one reader
     */
    record Limits(Duration queryTime, Duration resultTime, Duration clientTime, Duration loginTime, int connections) {
        public Limits(Duration queryTime, int connections) {
            this(queryTime, queryTime.plusMinutes(10), Duration.ofMinutes(1), Duration.ofSeconds(10), connections);
        }
    }

    Project project();

    Limits limits();

    /** Returns the turns at the engine, of which a query holds one while it computes. */
    Semaphore turns();

    void log(String line);
}
