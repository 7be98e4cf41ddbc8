package dev.varve.kafka.registry;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Spells a record as JSON, in which decimals and times are what they stand for, and not their bytes and counts. */
final class AvroText {
    private static final GenericData LOGICAL = new GenericData().setFastReaderEnabled(false);

    static {
        Stream.of(
                        new Conversions.DecimalConversion(),
                        new Conversions.BigDecimalConversion(),
                        new Conversions.UUIDConversion(),
                        new TimeConversions.DateConversion(),
                        new TimeConversions.TimeMillisConversion(),
                        new TimeConversions.TimeMicrosConversion(),
                        new TimeConversions.TimestampMillisConversion(),
                        new TimeConversions.TimestampMicrosConversion(),
                        new TimeConversions.TimestampNanosConversion(),
                        new TimeConversions.LocalTimestampMillisConversion(),
                        new TimeConversions.LocalTimestampMicrosConversion(),
                        new TimeConversions.LocalTimestampNanosConversion())
                .forEach(LOGICAL::addLogicalTypeConversion);
    }

    private AvroText() {}

    /** The library converts values only while it reads, so a record is written and read again. */
    static Function<Object, String> of(Schema schema) {
        GenericDatumWriter<Object> writer = new GenericDatumWriter<>(schema);
        GenericDatumReader<Object> reader = new GenericDatumReader<>(schema, schema, LOGICAL);
        return record -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try {
                writer.write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
                return LOGICAL.toString(
                        reader.read(null, DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
