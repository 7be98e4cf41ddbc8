/** Reads what Kafka Connect, Debezium and topics write: records with keys, envelopes, logical types and change events. */
@NullMarked
package dev.varve.pipeline.ingest.records;

import org.jspecify.annotations.NullMarked;
