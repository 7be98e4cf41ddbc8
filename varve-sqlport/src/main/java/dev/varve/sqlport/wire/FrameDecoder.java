package dev.varve.sqlport.wire;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** Cuts a client's bytes into messages. It never holds more than one message of the allowed size. */
public final class FrameDecoder extends ByteToMessageDecoder {
    public static final int LARGEST = 1 << 20;

    /** As in PostgreSQL, someone who has not logged in gets little room. */
    private static final int LARGEST_BEFORE_LOGIN = 10_000;

    private volatile boolean trusted;
    private boolean started;
    private boolean broken;
    private long toSkip;

    void trust() {
        trusted = true;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (broken || toSkip > 0) {
            int skipped = broken ? in.readableBytes() : (int) Math.min(toSkip, in.readableBytes());
            in.skipBytes(skipped);
            toSkip -= skipped;
            return;
        }
        int typeBytes = started ? 1 : 0;
        if (in.readableBytes() < typeBytes + Integer.BYTES) {
            return;
        }
        int type = started ? in.getUnsignedByte(in.readerIndex()) : Frame.UNTYPED;
        long length = (long) in.getInt(in.readerIndex() + typeBytes) - Integer.BYTES;
        if (length < (started ? 0 : Integer.BYTES) || (!trusted && length > LARGEST_BEFORE_LOGIN)) {
            throw refuse("This port speaks PostgreSQL's protocol, and that was no message of it.");
        }
        if (length > LARGEST) {
            toSkip = typeBytes + Integer.BYTES + length;
            in.skipBytes(1);
            toSkip--;
            out.add(new Frame(type, Optional.empty()));
        } else if (in.readableBytes() >= typeBytes + Integer.BYTES + length) {
            ByteBuffer body = ByteBuffer.allocate((int) length);
            in.skipBytes(typeBytes + Integer.BYTES).readBytes(body.array());
            // What follows a request for TLS came in the clear, and must not count as if it had not.
            if (!started && body.getInt(0) == Message.SslRequest.CODE && in.isReadable()) {
                throw refuse("Data came before the answer to a request for TLS.");
            }
            started |= body.capacity() >= Integer.BYTES && body.getShort(0) != Message.REQUESTS;
            out.add(new Frame(type, Optional.of(body)));
        }
    }

    private UserError refuse(String message) {
        broken = true;
        return new UserError(SqlState.PROTOCOL_VIOLATION, message);
    }
}
