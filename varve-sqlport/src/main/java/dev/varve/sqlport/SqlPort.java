package dev.varve.sqlport;

import dev.varve.shared.error.Failure;
import dev.varve.sqlport.session.Host;
import dev.varve.sqlport.session.Sessions;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.FrameDecoder;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** Listens for PostgreSQL's clients. One thread moves all bytes, and each session has a thread that may wait. */
public final class SqlPort implements AutoCloseable {
    private static final WriteBufferWaterMark UNSENT =
            new WriteBufferWaterMark(2 * Connection.BATCH, 8 * Connection.BATCH);

    private final EventLoopGroup network = new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("varve-sql-port", true), NioIoHandler.newFactory());
    private final Sessions sessions;
    private final Channel listener;

    /** @param tls if it is given, every client must use it */
    public SqlPort(InetSocketAddress address, Optional<SSLContext> tls, Host host) {
        this.sessions = new Sessions(host);
        ChannelFuture bound = new ServerBootstrap()
                .group(network)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        Connection connection =
                                new Connection(channel, host.limits().clientTime());
                        channel.pipeline().addLast(new FrameDecoder(), new Reception(connection, sessions, tls));
                        sessions.arrive(connection);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        this.listener = bound.channel();
        if (!bound.isSuccess()) {
            close();
            throw new Failure(
                    "Cannot listen on %s:%s. Choose another --sql-port or --host."
                            .formatted(address.getHostString(), address.getPort()),
                    bound.cause());
        }
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.localAddress();
    }

    @Override
    public void close() {
        listener.close().awaitUninterruptibly();
        sessions.close();
        network.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
