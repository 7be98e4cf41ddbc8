package dev.varve.sqlport.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads the fields of one message. No count in it is believed before the bytes are there. */
public final class MessageParser {
    private final ByteBuffer body;

    public MessageParser(ByteBuffer body) {
        this.body = body;
    }

    /** Returns the message, or throws a {@link UserError}. */
    public static Message parse(Frame frame) {
        MessageParser parser = new MessageParser(frame.body()
                .orElseThrow(() -> new UserError(
                        SqlState.PROGRAM_LIMIT_EXCEEDED,
                        "A message may have up to %s MB.".formatted(FrameDecoder.LARGEST >> 20))));
        Message message = parser.message(frame.type());
        if (parser.body.hasRemaining()) {
            throw malformed("it has bytes past its end");
        }
        return message;
    }

    /** Returns whether a session can go on after this type of message. */
    public static boolean isKnown(int type) {
        return "QPBDECHSX".indexOf(type) >= 0;
    }

    private Message message(int type) {
        return switch (type) {
            case Frame.UNTYPED -> opening();
            case 'p' -> new Message.Sasl(ByteBuffer.wrap(bytes(body.remaining())));
            case 'Q' -> new Message.Query(text());
            case 'P' -> new Message.Parse(text(), text(), list(this::int32));
            case 'B' -> new Message.Bind(text(), text(), formats(), list(this::value), formats());
            case 'D' -> new Message.Describe(target(), text());
            case 'E' -> new Message.Execute(text(), int32());
            case 'C' -> new Message.Close(target(), text());
            case 'H' -> new Message.Flush();
            case 'S' -> new Message.Sync();
            case 'X' -> new Message.Terminate();
            default -> throw malformed("its type is " + type);
        };
    }

    private Message opening() {
        int code = int32();
        return switch (code) {
            case Message.SslRequest.CODE -> new Message.SslRequest();
            case Message.GssRequest.CODE -> new Message.GssRequest();
            case Message.CancelRequest.CODE -> new Message.CancelRequest(int32(), int32());
            default -> {
                Map<String, String> parameters = new LinkedHashMap<>();
                for (String name = text(); !name.isEmpty(); name = text()) {
                    parameters.put(name, text());
                }
                yield new Message.Startup(code >>> Short.SIZE, code & 0xFFFF, parameters);
            }
        };
    }

    private Message.Target target() {
        return switch (bytes(1)[0]) {
            case 'S' -> Message.Target.STATEMENT;
            case 'P' -> Message.Target.PORTAL;
            default -> throw malformed("it names neither a statement nor a portal");
        };
    }

    private Formats formats() {
        return new Formats(list(() -> switch (int16()) {
            case 0 -> false;
            case 1 -> true;
            default -> throw malformed("a format is neither text nor binary");
        }));
    }

    private <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = int16(); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }

    /** Reads a length and as many bytes. A length of -1 is null. */
    public Optional<byte[]> value() {
        int length = int32();
        return length == -1 ? Optional.empty() : Optional.of(bytes(length));
    }

    /** Reads a text up to its zero byte. */
    public String text() {
        int length = 0;
        while (length < body.remaining() && body.get(body.position() + length) != 0) {
            length++;
        }
        return utf8(ByteBuffer.wrap(bytes(length + 1), 0, length));
    }

    public static String utf8(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new UserError(
                    SqlState.CHARACTER_NOT_IN_REPERTOIRE,
                    "The text is not in UTF-8. Set the client's encoding to that.");
        }
    }

    private int int16() {
        return Short.toUnsignedInt(ByteBuffer.wrap(bytes(Short.BYTES)).getShort());
    }

    public int int32() {
        return ByteBuffer.wrap(bytes(Integer.BYTES)).getInt();
    }

    private byte[] bytes(int count) {
        if (count < 0 || count > body.remaining()) {
            throw malformed("it ends too early");
        }
        byte[] bytes = new byte[count];
        body.get(bytes);
        return bytes;
    }

    private static UserError malformed(String why) {
        return new UserError(SqlState.PROTOCOL_VIOLATION, "A message cannot be read: " + why + ".");
    }
}
