package org.apache.kafka.common.utils;

/** Debezium looks for this class where Kafka had it before 4.4. */
public final class Sanitizer {
    private Sanitizer() {}

    public static String jmxSanitize(String name) {
        return org.apache.kafka.common.utils.internals.Sanitizer.jmxSanitize(name);
    }
}
