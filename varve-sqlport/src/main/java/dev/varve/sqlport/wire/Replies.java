package dev.varve.sqlport.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.shared.error.SqlState;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the messages that go to a client. */
public final class Replies {
    /** PostgreSQL's own words. Together with the name of its routine, they make drivers prepare a statement anew. */
    public static final String RESULT_CHANGED = "cached plan must not change result type";

    private static final int USUAL_SIZE = 1 << 10;

    private ByteBuf out = Unpooled.buffer(USUAL_SIZE);

    /** The messages that say nothing but their type. */
    public enum Signal {
        PARSE_COMPLETE('1'),
        BIND_COMPLETE('2'),
        CLOSE_COMPLETE('3'),
        NO_DATA('n'),
        PORTAL_SUSPENDED('s'),
        EMPTY_QUERY('I');

        private final char type;

        Signal(char type) {
            this.type = type;
        }
    }

    /** The steps of a login. */
    public enum Authentication {
        OK(0),
        SASL(10),
        SASL_CONTINUE(11),
        SASL_FINAL(12);

        private final int code;

        Authentication(int code) {
            this.code = code;
        }
    }

    public enum Severity {
        WARNING,
        ERROR,
        /** The connection ends. */
        FATAL
    }

    /** A column of a result, as {@code pg_type} and {@code pg_attribute} would describe it. */
    public record Field(String name, int type, int size, int modifier, boolean binary) {}

    public int size() {
        return out.readableBytes();
    }

    /** Returns what has been gathered, and begins anew. */
    public ByteBuf take() {
        ByteBuf taken = out;
        out = Unpooled.buffer(Math.max(USUAL_SIZE, Math.min(taken.readableBytes() + USUAL_SIZE, 2 * Connection.BATCH)));
        return taken;
    }

    /** Gives its first messages to another. */
    public void moveTo(Replies other, long messages) {
        int end = out.readerIndex();
        for (long i = 0; i < messages; i++) {
            end += 1 + out.getInt(end + 1);
        }
        other.out.writeBytes(out, end - out.readerIndex());
        out.discardReadBytes();
    }

    public void signal(Signal signal) {
        message(signal.type, () -> {});
    }

    public void authentication(Authentication step, String data) {
        message('R', () -> out.writeInt(step.code).writeCharSequence(data, UTF_8));
    }

    /** Says that only version 3.0 is spoken, without these options. */
    public void negotiate(List<String> options) {
        message('v', () -> {
            out.writeInt(3 << Short.SIZE).writeInt(options.size());
            options.forEach(this::text);
        });
    }

    public void parameterStatus(String name, String value) {
        message('S', () -> Stream.of(name, value).forEach(this::text));
    }

    public void backendKey(int process, int secret) {
        message('K', () -> out.writeInt(process).writeInt(secret));
    }

    public void ready(boolean inTransaction) {
        message('Z', () -> out.writeByte(inTransaction ? 'T' : 'I'));
    }

    public void complete(String tag) {
        message('C', () -> text(tag));
    }

    public void problem(Severity severity, SqlState state, String text) {
        String routine = text.equals(RESULT_CHANGED) ? "RRevalidateCachedQuery" : "RVarve";
        message(
                severity == Severity.WARNING ? 'N' : 'E',
                () -> Stream.of("S" + severity, "V" + severity, "C" + state.code(), "M" + text, routine, "")
                        .forEach(this::text));
    }

    public void parameterDescription(List<Integer> types) {
        message('t', () -> {
            out.writeShort(types.size());
            types.forEach(out::writeInt);
        });
    }

    public void rowDescription(List<Field> fields) {
        message('T', () -> {
            out.writeShort(fields.size());
            for (Field field : fields) {
                text(field.name);
                // No table is named as the column's origin.
                out.writeInt(0).writeShort(0);
                out.writeInt(field.type)
                        .writeShort(field.size)
                        .writeInt(field.modifier)
                        .writeShort(field.binary ? 1 : 0);
            }
        });
    }

    /** @param encoders for each column, writes a value that is not null */
    public void row(List<@Nullable Object> values, List<BiConsumer<Object, ByteBuf>> encoders) {
        message('D', () -> {
            out.writeShort(values.size());
            for (int i = 0; i < values.size(); i++) {
                value(values.get(i), encoders.get(i), out);
            }
        });
    }

    /** Writes a value after its length, which is -1 for null. */
    public static void value(@Nullable Object value, BiConsumer<Object, ByteBuf> encoder, ByteBuf out) {
        int start = out.writerIndex();
        out.writeInt(-1);
        if (value != null) {
            encoder.accept(value, out);
            out.setInt(start, out.writerIndex() - start - Integer.BYTES);
        }
    }

    /** A message is written whole or not at all, so that an error can follow it. */
    private void message(char type, Runnable body) {
        int start = out.writerIndex();
        int end = start;
        try {
            out.writeByte(type).writeInt(0);
            body.run();
            end = out.writerIndex();
            out.setInt(start + 1, end - start - 1);
        } finally {
            out.writerIndex(end);
        }
    }

    /** A zero byte would end the text early. */
    private void text(String text) {
        out.writeCharSequence(text.replace('\0', '\uFFFD'), UTF_8);
        out.writeByte(0);
    }
}
