package dev.varve.pipeline.ingest.format;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** An Avro object container file, with its logical types as the specification of Avro 1.12 has them. */
record AvroFile(Path file, List<String> names) implements RowFile {
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("millis", ChronoUnit.MILLIS, "micros", ChronoUnit.MICROS, "nanos", ChronoUnit.NANOS);

    /** The fast reader would make an instance of any class that a schema names. */
    private static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

    static AvroFile open(Path file) throws IOException {
        try (DataFileReader<Object> reader = reader(file)) {
            checkBlocks(file, reader.previousSync());
            Schema schema = reader.getSchema();
            if (schema.getType() != Schema.Type.RECORD || schema.getFields().size() > FileLimits.COLUMNS) {
                throw new IOException(
                        schema.getType() == Schema.Type.RECORD
                                ? FileLimits.tooManyColumns()
                                : "its values are no records, so they have no columns");
            }
            return new AvroFile(
                    file, schema.getFields().stream().map(Schema.Field::name).toList());
        }
    }

    private static DataFileReader<Object> reader(Path file) throws IOException {
        try {
            return new DataFileReader<>(file.toFile(), new GenericDatumReader<>(null, null, DATA));
        } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            throw unreadable(e);
        }
    }

    /** The library takes a block that is cut short for the end of the file. */
    private static void checkBlocks(Path file, long start) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            BinaryDecoder numbers =
                    DecoderFactory.get().directBinaryDecoder(Channels.newInputStream(channel.position(start)), null);
            while (channel.position() < channel.size()) {
                long records = numbers.readLong();
                long bytes = numbers.readLong();
                if (records < 0
                        || bytes < 0
                        || bytes > channel.size() - channel.position() - DataFileConstants.SYNC_SIZE) {
                    throw new EOFException();
                }
                channel.position(channel.position() + bytes + DataFileConstants.SYNC_SIZE);
            }
        } catch (IOException e) {
            throw new IOException("it is cut off or damaged. Deliver it again", e);
        }
    }

    /** A damaged length may ask for any amount of memory, and a record may hold itself without end. */
    private static IOException unreadable(Throwable cause) {
        return new IOException(
                cause instanceof LinkageError
                        ? "it is packed by a codec that Varve does not have. Have it written with deflate, snappy or zstandard"
                        : "it is not a whole Avro file (%s). Deliver it again"
                                .formatted(Words.shorten(requireNonNullElse(
                                        ExceptionUtils.getRootCause(cause).getMessage(), "it is cut off or damaged"))),
                cause);
    }

    @Override
    public Optional<List<String>> header() {
        return Optional.of(names);
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        DataFileReader<Object> reader = reader(file);
        AtomicLong count = new AtomicLong();
        return Cursor.of(reader, () -> {
            try {
                if (!reader.hasNext()) {
                    return null;
                }
                List<@Nullable Cell> cells = fields((GenericRecord) reader.next(), 0);
                return new FileRow(
                        count.incrementAndGet(),
                        0,
                        names,
                        cells,
                        null,
                        null,
                        () -> Cell.json(new Cell.Fields(names, cells)));
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
                throw unreadable(e);
            }
        });
    }

    private static List<@Nullable Cell> fields(GenericRecord record, int depth) {
        if (depth > FileLimits.NESTING) {
            throw new IllegalArgumentException("it is past the limit of " + FileLimits.NESTING + " levels of nesting");
        }
        List<@Nullable Cell> cells = new ArrayList<>();
        record.getSchema()
                .getFields()
                .forEach(field -> cells.add(cell(record.get(field.pos()), field.schema(), depth + 1)));
        return cells;
    }

    private static List<@Nullable Cell> cells(Collection<?> values, Schema schema, int depth) {
        List<@Nullable Cell> cells = new ArrayList<>();
        values.forEach(value -> cells.add(cell(value, schema, depth + 1)));
        return cells;
    }

    private static @Nullable Cell cell(@Nullable Object value, Schema schema, int depth) {
        if (value == null) {
            return null;
        }
        return switch (schema.getType()) {
            case UNION -> cell(value, schema.getTypes().get(DATA.resolveUnion(schema, value)), depth);
            case RECORD ->
                new Cell.Fields(
                        schema.getFields().stream().map(Schema.Field::name).toList(),
                        fields((GenericRecord) value, depth));
            case ARRAY -> new Cell.Items(cells((Collection<?>) value, schema.getElementType(), depth));
            case MAP ->
                new Cell.Entries(
                        cells(((Map<?, ?>) value).keySet(), Schema.create(Schema.Type.STRING), depth),
                        cells(((Map<?, ?>) value).values(), schema.getValueType(), depth));
            case INT, LONG -> whole(((Number) value).longValue(), logicalType(schema));
            case FLOAT -> new Cell.Typed(Scalar.DOUBLE, value.toString());
            case DOUBLE -> new Cell.Typed(Scalar.DOUBLE, Words.shortest((Double) value));
            case BOOLEAN -> new Cell.Typed(Scalar.BOOLEAN, value.toString());
            case BYTES, FIXED -> bytes(value, schema);
            default -> new Cell.Text(value.toString(), Cell.Origin.TYPED);
        };
    }

    private static String logicalType(Schema schema) {
        return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
    }

    private static Cell whole(long count, String type) {
        ChronoUnit unit = UNITS.get(type.substring(type.lastIndexOf('-') + 1));
        if (unit == null) {
            return type.equals("date")
                    ? new Cell.Typed(Scalar.DATE, LocalDate.ofEpochDay(count).toString())
                    : new Cell.Typed(Scalar.LONG, Long.toString(count));
        }
        LocalDateTime time = LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
        return type.startsWith("time-")
                ? new Cell.Text(DateTimeFormatter.ISO_LOCAL_TIME.format(time), Cell.Origin.TYPED)
                : new Cell.Typed(Scalar.TIMESTAMP, time + (type.startsWith("local-") ? "" : "Z"));
    }

    private static Cell bytes(Object value, Schema schema) {
        ByteBuffer buffer =
                value instanceof GenericFixed fixed ? ByteBuffer.wrap(fixed.bytes()) : ((ByteBuffer) value).duplicate();
        if (logicalType(schema).equals("uuid")) {
            return new Cell.Text(new UUID(buffer.getLong(), buffer.getLong()).toString(), Cell.Origin.TYPED);
        }
        if (logicalType(schema).equals("big-decimal")) {
            return new Cell.Numeric(new Conversions.BigDecimalConversion()
                    .fromBytes(buffer, schema, schema.getLogicalType())
                    .toString());
        }
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            String number = new BigDecimal(new BigInteger(bytes), decimal.getScale()).toPlainString();
            return decimal.getPrecision() > ColumnType.Decimal.MAX_PRECISION
                    ? new Cell.Numeric(number)
                    : new Cell.Typed(new ColumnType.Decimal(decimal.getPrecision(), decimal.getScale()), number);
        }
        return new Cell.Typed(Scalar.BINARY, HexFormat.of().formatHex(bytes));
    }
}
