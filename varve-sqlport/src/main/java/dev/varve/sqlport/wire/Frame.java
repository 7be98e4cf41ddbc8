package dev.varve.sqlport.wire;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * One message from a client, not yet parsed.
 *
 * @param type its first byte, or {@link #UNTYPED}
 * @param body empty if the message was too large, and was passed over
 */
public record Frame(int type, Optional<ByteBuffer> body) {
    /** The messages up to the one that starts a session have no type. */
    public static final int UNTYPED = -1;

    /** Roughly the memory that it takes. */
    int weight() {
        return 128 + body.map(ByteBuffer::capacity).orElse(0);
    }
}
