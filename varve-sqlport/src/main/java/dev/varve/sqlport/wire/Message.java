package dev.varve.sqlport.wire;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a client can send. The names are those of the protocol's documentation. */
public sealed interface Message {
    /** The major version of the messages that come in place of a {@link Startup}. */
    int REQUESTS = 1234;

    /** What a {@link Describe} or a {@link Close} is about. */
    enum Target {
        STATEMENT,
        PORTAL
    }

    record Startup(int major, int minor, Map<String, String> parameters) implements Message {}

    record SslRequest() implements Message {
        static final int CODE = REQUESTS << 16 | 5679;
    }

    record GssRequest() implements Message {
        static final int CODE = REQUESTS << 16 | 5680;
    }

    record CancelRequest(int process, int secret) implements Message {
        static final int CODE = REQUESTS << 16 | 5678;
    }

    /** A step of the login. Only its turn tells which. */
    record Sasl(ByteBuffer data) implements Message {}

    record Query(String text) implements Message {}

    /** @param types an object id for each of the first parameters, or 0 to leave its type open */
    record Parse(String statement, String text, List<Integer> types) implements Message {}

    record Bind(
            String portal,
            String statement,
            Formats parameterFormats,
            List<Optional<byte[]>> parameters,
            Formats resultFormats)
            implements Message {}

    record Describe(Target target, String name) implements Message {}

    /** @param rows the most to send, or 0 for all */
    record Execute(String portal, int rows) implements Message {}

    record Close(Target target, String name) implements Message {}

    record Flush() implements Message {}

    record Sync() implements Message {}

    record Terminate() implements Message {}
}
