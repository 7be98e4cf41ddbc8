/** Kafka topics as sources. There is no consumer group: the offsets are in the Delta commit that holds the rows. */
@NullMarked
package dev.varve.kafka;

import org.jspecify.annotations.NullMarked;
