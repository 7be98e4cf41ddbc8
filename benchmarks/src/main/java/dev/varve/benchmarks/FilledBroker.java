package dev.varve.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A Kafka broker on loopback, whose topic {@code clicks} has a day's events. It prints a line when they are there, and runs until it is killed. */
public final class FilledBroker {
    private FilledBroker() {}

    /** @param arguments an empty folder, two free ports, and the number of records */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void main(String[] arguments) throws IOException {
        String address = "127.0.0.1:" + arguments[1];
        String settings = Files.writeString(
                        Path.of(arguments[0], "server.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%s
                controller.quorum.voters=1@127.0.0.1:%2$s
                controller.listener.names=CONTROLLER
                num.partitions=3
                log.dirs=%s/data
                """.formatted(address, arguments[2], arguments[0]))
                .toString();
        StorageTool.execute(new String[] {"format", "-t", "dmFydmUtYmVuY2htYXJrcw", "-c", settings}, System.err);
        new Thread(() -> Kafka.main(new String[] {settings})).start();
        try (var producer = new KafkaProducer<>(
                Map.<String, Object>of("bootstrap.servers", address), new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < Integer.parseInt(arguments[3]); i++) {
                producer.send(new ProducerRecord<>(
                        "clicks",
                        "{\"id\": " + i + ", \"ts\": \"" + Instant.ofEpochMilli(i * 80L) + "\", \"page\": \"/products/"
                                + i % 500 + "\", \"visitor\": \"v" + i % 9999 + "\", \"seconds\": " + i % 600 / 10.0
                                + "}"));
            }
        }
        System.out.println(address);
    }
}
