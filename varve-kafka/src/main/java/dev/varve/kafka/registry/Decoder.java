package dev.varve.kafka.registry;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/** Decodes the records that were written with one schema. */
interface Decoder {

    /**
     * Writes a record as JSON, and returns that JSON's schema in Kafka Connect's form.
     *
     * @param bytes what follows the schema's id
     */
    String decode(byte[] bytes, JsonGenerator out) throws IOException;
}
