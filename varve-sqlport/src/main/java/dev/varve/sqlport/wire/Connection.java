package dev.varve.sqlport.wire;

import dev.varve.shared.error.SqlState;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A client's socket, for a thread that may wait. Neither a client that sends too much nor one that reads too little takes more than a buffer. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Connection {
    /** Replies are sent once they are this large. */
    public static final int BATCH = 64 << 10;

    /** The connection has ended. */
    public static final class Closed extends RuntimeException {
        Closed() {
            super("The connection has ended.", null, false, false);
        }
    }

    private static final Frame END = new Frame('X', Optional.of(ByteBuffer.allocate(0)));

    private final Channel channel;
    private final Duration patience;
    private final BlockingQueue<Frame> inbox = new LinkedBlockingQueue<>();
    private final Replies replies = new Replies();
    private long waitingBytes;

    /** @param patience how long a client may take to read a batch */
    public Connection(Channel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        onClose(() -> inbox.add(END));
    }

    public void onClose(Runnable action) {
        channel.closeFuture().addListener(closed -> action.run());
    }

    /** Takes a message from the network's thread. */
    public void deliver(Frame frame) {
        count(frame.weight());
        inbox.add(frame);
    }

    private synchronized void count(int bytes) {
        waitingBytes += bytes;
        channel.config().setAutoRead(waitingBytes < 2L * FrameDecoder.LARGEST);
    }

    /** Returns the next message, or empty if none comes in that time. */
    public Optional<Frame> receive(Duration wait) {
        try {
            Optional<Frame> frame = Optional.ofNullable(inbox.poll(wait.toMillis(), TimeUnit.MILLISECONDS));
            if (!isOpen()) {
                throw new Closed();
            }
            frame.ifPresent(taken -> count(-taken.weight()));
            return frame;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Closed();
        }
    }

    public boolean hasMessage() {
        return !inbox.isEmpty();
    }

    public Replies replies() {
        return replies;
    }

    public void flush() {
        flush(() -> {});
    }

    /** Sends the replies. If the client is behind, it calls {@code beforeWait} and waits for it. */
    public void flush(Runnable beforeWait) {
        ChannelFuture sent = channel.writeAndFlush(replies.take());
        if (!channel.isWritable()) {
            beforeWait.run();
            if (!sent.awaitUninterruptibly(patience.toMillis()) || !sent.isSuccess()) {
                close();
                throw new Closed();
            }
        }
    }

    /** Tells the client why, and closes. Any thread may call it. */
    public void end(SqlState state, String why) {
        Replies last = new Replies();
        last.problem(Replies.Severity.FATAL, state, why);
        channel.writeAndFlush(last.take()).addListener(ChannelFutureListener.CLOSE);
        // A client that does not read must not keep its socket that way.
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::close);
    }

    /** Allows large messages, once the client has logged in. */
    public void trust() {
        Optional.ofNullable(channel.pipeline().get(FrameDecoder.class)).ifPresent(FrameDecoder::trust);
    }

    /** Returns the certificate that the client was shown, if it speaks TLS. */
    public Optional<X509Certificate> certificate() {
        return Optional.ofNullable(channel.pipeline().get(SslHandler.class))
                .map(tls -> (X509Certificate) tls.engine().getSession().getLocalCertificates()[0]);
    }

    public String peer() {
        return channel.remoteAddress() instanceof InetSocketAddress address ? address.getHostString() : "?";
    }

    public boolean isOpen() {
        return channel.isActive();
    }

    public void close() {
        if (channel.isOpen()) {
            channel.close();
        }
    }
}
