/** Decodes the records behind a schema registry into JSON with a Kafka Connect schema, which intake reads. */
@NullMarked
package dev.varve.kafka.registry;

import org.jspecify.annotations.NullMarked;
