package dev.varve.sqlport;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.session.Sessions;
import dev.varve.sqlport.wire.Connection;
import dev.varve.sqlport.wire.Frame;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.MessageParser;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** Answers what may come before a session, on the network's thread, and hands all that follows to the session's. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Reception extends SimpleChannelInboundHandler<Frame> {
    private final Connection connection;
    private final Sessions sessions;
    private final Optional<SSLContext> tls;
    private final Set<Message> asked = new HashSet<>();
    private boolean encrypted;
    private boolean refused;

    Reception(Connection connection, Sessions sessions, Optional<SSLContext> tls) {
        this.connection = connection;
        this.sessions = sessions;
        this.tls = tls;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Frame frame) {
        if (refused) {
            return;
        }
        if (frame.type() != Frame.UNTYPED) {
            connection.deliver(frame);
            return;
        }
        Message message = MessageParser.parse(frame);
        if (message instanceof Message.CancelRequest request) {
            // Most clients send this in the clear, also beside a session under TLS.
            sessions.cancel(request);
            connection.close();
        } else if (message instanceof Message.Startup startup) {
            if (tls.isPresent() && !encrypted) {
                throw new UserError(
                        SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
                        "This port needs TLS. Connect with sslmode=require.");
            }
            if (startup.major() != 3) {
                throw new UserError(
                        SqlState.FEATURE_NOT_SUPPORTED, "This port speaks version 3 of PostgreSQL's protocol.");
            }
            sessions.start(connection, startup);
        } else if (!asked.add(message)) {
            throw new UserError(SqlState.PROTOCOL_VIOLATION, "Encryption was asked for twice.");
        } else {
            encrypt(context, tls.filter(any -> message instanceof Message.SslRequest));
        }
    }

    private void encrypt(ChannelHandlerContext context, Optional<SSLContext> offered) {
        offered.ifPresent(keys -> {
            SSLEngine engine = keys.createSSLEngine();
            engine.setUseClientMode(false);
            // The first write after this, which is the answer, still goes in the clear.
            context.pipeline().addFirst(new SslHandler(engine, true));
            encrypted = true;
        });
        context.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {(byte) (offered.isPresent() ? 'S' : 'N')}));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        refused = true;
        Throwable problem = cause instanceof UserError || cause.getCause() == null ? cause : cause.getCause();
        SqlState.of(problem)
                .ifPresentOrElse(state -> connection.end(state, Failure.messageOf(problem)), connection::close);
    }
}
