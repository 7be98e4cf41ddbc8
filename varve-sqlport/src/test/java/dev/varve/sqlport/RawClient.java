package dev.varve.sqlport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.Base64;

/** A client that sends what it is told to, for what no driver would. */
final class RawClient implements AutoCloseable {
    final Socket socket;
    private final DataInputStream in;

    record Reply(char type, String text) {}

    RawClient(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** A text gets its zero byte. A type of 0 is none. */
    static byte[] message(int type, Object... fields) {
        ByteBuf body = Unpooled.buffer();
        for (Object field : fields) {
            if (field instanceof String text) {
                body.writeBytes(text.getBytes(UTF_8)).writeByte(0);
            } else if (field instanceof Short number) {
                body.writeShort(number);
            } else if (field instanceof Integer number) {
                body.writeInt(number);
            } else if (field instanceof Character letter) {
                body.writeByte(letter);
            } else {
                body.writeBytes((byte[]) field);
            }
        }
        ByteBuf head = type == 0 ? Unpooled.buffer() : Unpooled.buffer().writeByte(type);
        return ByteBufUtil.getBytes(head.writeInt(body.readableBytes() + 4).writeBytes(body));
    }

    RawClient send(int type, Object... fields) throws IOException {
        socket.getOutputStream().write(message(type, fields));
        return this;
    }

    Reply read() throws IOException {
        char type = (char) in.readByte();
        return new Reply(type, new String(in.readNBytes(in.readInt() - 4), UTF_8));
    }

    /** The types of the replies up to ReadyForQuery or the end of the connection, with each error's SQLSTATE. */
    String replies() throws IOException {
        StringBuilder types = new StringBuilder();
        try {
            for (Reply reply = read(); ; reply = read()) {
                types.append(reply.type)
                        .append(reply.type == 'E' ? reply.text().replaceAll("(?s).*\0C(.{5})\0.*", "($1)") : "");
                if (reply.type == 'Z') {
                    return types.toString();
                }
            }
        } catch (EOFException | SocketException e) {
            return types + ".";
        }
    }

    RawClient logIn() throws IOException {
        ScramMechanism scram = ScramMechanism.SCRAM_SHA_256;
        String first = "n=,r=nonce";
        send(0, 3 << 16, "user", "analysts", "").read();
        String challenge = send('p', scram.getName(), first.length() + 3, ("n,," + first).getBytes(UTF_8))
                .read()
                .text()
                .substring(4);
        String[] parts = challenge.split(",", -1);
        String last = "c=biws," + parts[0];
        byte[] key = ScramFunctions.clientKey(
                scram,
                ScramFunctions.saltedPassword(
                        scram,
                        StringPreparation.POSTGRESQL_PREPARATION,
                        Port.PASSWORD.toCharArray(),
                        Base64.getDecoder().decode(parts[1].substring(2)),
                        4096));
        byte[] proof = ScramFunctions.clientProof(
                key,
                ScramFunctions.clientSignature(
                        scram, ScramFunctions.storedKey(scram, key), first + "," + challenge + "," + last));
        assertThat(send('p', (last + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8))
                        .replies())
                .matches("RRKS+Z");
        return this;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
