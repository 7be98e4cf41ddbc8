package dev.varve.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Postgres;
import dev.varve.Servers;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Debezium's own engine, which sends the changes of one of PostgreSQL's tables to the topic of the same name. */
final class Debezium implements AutoCloseable {
    private final String table;
    private final KafkaProducer<String, String> producer = Broker.producer(Map.of());
    private final DebeziumEngine<ChangeEvent<String, String>> engine;
    private final Semaphore marks = new Semaphore(0);
    private final CompletableFuture<Void> end = new CompletableFuture<>();
    private final AtomicInteger sent = new AtomicInteger();

    Debezium(String table, Map<String, String> more) throws IOException {
        this.table = table;
        Postgres.execute("create table %s_marks (id serial primary key); insert into %1$s_marks default values"
                .formatted(table));
        Properties settings = new Properties();
        settings.load(new StringReader("""
                name=%s
                connector.class=io.debezium.connector.postgresql.PostgresConnector
                offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
                database.hostname=127.0.0.1
                database.port=%s
                database.user=varve
                database.password=%s
                database.dbname=postgres
                plugin.name=pgoutput
                slot.name=%1$s
                slot.drop.on.stop=true
                publication.name=%1$s
                publication.autocreate.mode=filtered
                topic.prefix=db
                table.include.list=public.%1$s,public.%1$s_marks
                skipped.operations=none
                poll.interval.ms=10
                """.formatted(
                table, URI.create(Postgres.url().substring("jdbc:".length())).getPort(), Postgres.PASSWORD)));
        settings.putAll(more);
        engine = DebeziumEngine.create(Json.class)
                .using(settings)
                .using((success, message, error) -> end.completeExceptionally(new AssertionError(message, error)))
                .notifying(this::send)
                .build();
        new Thread(engine).start();
        Servers.await("the snapshot", this::sawMark);
        catchUp();
    }

    /** A truncate has no key, and a compacted topic takes no record without one. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(ChangeEvent<String, String> event) {
        if (event.destination().endsWith("_marks")) {
            producer.flush();
            marks.release();
        } else {
            producer.send(
                    new ProducerRecord<>(table, requireNonNullElse(event.key(), "truncate"), event.value()),
                    (place, error) -> {
                        if (error != null) {
                            end.completeExceptionally(error);
                        }
                    });
            sent.incrementAndGet();
        }
    }

    private boolean sawMark() {
        end.getNow(null);
        return marks.tryAcquire();
    }

    /** Waits until all changes so far are in the topic, and returns how many records that makes. */
    int catchUp() {
        Postgres.execute("insert into %s_marks default values".formatted(table));
        Servers.await("the changes", this::sawMark);
        return sent.get();
    }

    @Override
    public void close() throws IOException {
        engine.close();
        producer.close();
    }
}
