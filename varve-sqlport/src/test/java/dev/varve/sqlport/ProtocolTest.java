package dev.varve.sqlport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Servers;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.catalog.PgCatalog;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.Parameters;
import dev.varve.sqlport.types.WireType;
import dev.varve.sqlport.wire.Frame;
import dev.varve.sqlport.wire.FrameDecoder;
import dev.varve.sqlport.wire.Message;
import dev.varve.sqlport.wire.MessageParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The flow of messages as PostgreSQL's documentation gives it, and what becomes of bytes that are none. */
class ProtocolTest {
    private static final short NONE = 0;

    private static final List<byte[]> SESSION = List.of(
            RawClient.message(
                    'Q',
                    "set application_name = 'x'; begin; show timezone; declare c cursor for select 1; fetch 1 c; rollback"),
            RawClient.message(
                    'P',
                    "s",
                    "select $1, $2, $3 from pg_catalog.pg_am where amname operator(pg_catalog.~) 'x'::regclass",
                    (short) 3,
                    1700,
                    1007,
                    1184),
            RawClient.message(
                    'B', "p", "s", (short) 1, (short) 1, (short) 3, 10, (short) 1, NONE, NONE, NONE, (short) 7, 28, 1,
                    0, 23, 1, 1, 4, 5, 8, 0, 9, (short) 1, (short) 1),
            RawClient.message('D', 'P', "p"),
            RawClient.message('E', "p", 1),
            RawClient.message('C', 'S', "s"),
            RawClient.message('H'),
            RawClient.message('S'));

    @RegisterExtension
    final Port port = new Port();

    @BeforeEach
    void grant() {
        port.story.rows("create table t as select 1 as id");
        port.granting("t");
    }

    @Test
    void theExtendedProtocolSuspendsAPortalAndSkipsToSyncAfterAnError() throws IOException {
        try (RawClient client = new RawClient(port.number()).logIn()) {
            client.send('P', "s", "select n from generate_series(0, 2) n where n >= $1", NONE)
                    .send('D', 'S', "s")
                    .send('B', "", "s", NONE, (short) 1, 1, '0', NONE);
            assertThat(client.send('E', "", 2).send('E', "", 2).send('S').replies())
                    .isEqualTo("1tT2DDsDCZ");
            assertThat(client.send('E', "", 0).send('Q', "select 1").send('S').replies())
                    .isEqualTo("E(34000)Z");
            assertThat(client.send('P', "s", "", NONE).send('S').replies()).isEqualTo("E(42P05)Z");
            assertThat(client.send('B', "", "s", NONE, NONE, NONE).send('S').replies())
                    .isEqualTo("E(08P01)Z");
            client.send('P', "", " -- nothing", NONE)
                    .send('B', "", "", NONE, NONE, NONE)
                    .send('D', 'P', "")
                    .send('E', "", 0);
            assertThat(client.send('C', 'S', "absent").send('S').replies()).isEqualTo("12nI3Z");
            assertThat(client.send('Q', "select 1; set application_name = x; selec; select 2")
                            .replies())
                    .isEqualTo("TDCCE(42601)SZ");
            assertThat(client.send('Q', new byte[] {(byte) 0xE9, 0}).replies()).isEqualTo("E(22021)Z");
            assertThat(client.send('?').replies()).isEqualTo("E(08P01).");
        }
    }

    @Test
    void theStartRefusesWhatIsNoLoginAndNegotiatesANewerVersion() throws IOException {
        try (RawClient web = new RawClient(port.number());
                RawClient early = new RawClient(port.number());
                RawClient eager = new RawClient(port.number());
                RawClient newer = new RawClient(port.number())) {
            web.socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(web.replies()).isEqualTo("E(08P01).");
            assertThat(early.send(0, 3 << 16, "user", "analysts", "")
                            .send('Q', "from t")
                            .replies())
                    .isEqualTo("RE(08P01).");
            eager.socket
                    .getOutputStream()
                    .write(ByteBufUtil.getBytes(
                            Unpooled.wrappedBuffer(RawClient.message(0, 80877103), RawClient.message(0, 3 << 16, ""))));
            assertThat(eager.replies()).isEqualTo("E(08P01).");
            assertThat(newer.send(0, (3 << 16) + 2, "user", "analysts", "_pq_.x", "1", "")
                            .read()
                            .type())
                    .isEqualTo('v');
        }
    }

    /** Flips, inserts and cuts bytes. Lengths and counts are hit too. */
    private static byte[] damaged(List<byte[]> messages, Random random) {
        ByteBuf all = Unpooled.buffer();
        for (byte[] message : messages) {
            byte[] copy = message.clone();
            for (int hits = random.nextInt(8) - 5; hits > 0; hits--) {
                copy[random.nextInt(copy.length)] = (byte)
                        (random.nextBoolean()
                                ? random.nextInt(256)
                                : new int[] {0, 1, 127, 255, '(', '\''}[random.nextInt(6)]);
            }
            int from = random.nextInt(copy.length);
            switch (random.nextInt(30)) {
                case 0 -> all.writeBytes(copy, 0, from);
                case 1 -> all.writeBytes(copy).writeBytes(copy, from, copy.length - from);
                case 2 -> all.writeBytes(copy).writeBytes(copy);
                default -> all.writeBytes(copy);
            }
        }
        return ByteBufUtil.getBytes(all);
    }

    @Test
    @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void theParserEndsOnAnyBytesWithAMessageOrAnError() {
        List<byte[]> whole = Stream.concat(
                        Stream.of(RawClient.message(0, 3 << 16, "user", "analysts", "")), SESSION.stream())
                .toList();
        int parsed = 0;
        int refused = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            Random random = new Random(seed);
            ByteBuf bytes = Unpooled.wrappedBuffer(damaged(whole, random));
            EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder());
            try {
                while (bytes.isReadable()) {
                    channel.writeInbound(bytes.readRetainedSlice(1 + random.nextInt(bytes.readableBytes())));
                }
            } catch (DecoderException e) {
                assertThat(e).as("seed " + seed).hasCauseInstanceOf(UserError.class);
            }
            for (Frame frame = channel.readInbound(); frame != null; frame = channel.readInbound()) {
                try {
                    interpret(MessageParser.parse(frame), random);
                    parsed++;
                } catch (UserError e) {
                    assertThat(e.state()).as("seed " + seed).isPresent();
                    refused++;
                }
            }
        }
        assertThat(List.of(parsed, refused)).allMatch(count -> count > 1_000);
    }

    private static void interpret(Message message, Random random) {
        if (message instanceof Message.Parse parse) {
            PgCatalog.translate(new SqlText(parse.text()), new PgCatalog.Session() {
                @Override
                public Map<String, String> literals() {
                    return Map.of();
                }

                @Override
                public Optional<String> valueOf(String function) {
                    return Optional.empty();
                }

                @Override
                public boolean followsPostgres() {
                    return random.nextBoolean();
                }
            });
        } else if (message instanceof Message.Bind bind) {
            WireType type = List.of(WireType.values()).get(random.nextInt(WireType.values().length));
            bind.parameters()
                    .forEach(value -> Parameters.literal(new Parameter(
                            random.nextBoolean() ? type.oid() : type.arrayOid(), value, random.nextBoolean())));
        }
    }

    @Test
    @Tag("slow")
    void aSessionAnswersDamagedMessagesOrEnds() throws IOException, SQLException {
        for (int seed = 0; seed < 100; seed++) {
            try (RawClient client = new RawClient(port.number()).logIn()) {
                client.socket.getOutputStream().write(damaged(SESSION, new Random(seed)));
                client.send('X').socket.setSoTimeout(300);
                drain(client);
            }
        }
        assertThat(Port.rows(port.connect(), "from t")).containsExactly("1");
        Servers.await(
                "the end of every session",
                () -> Thread.getAllStackTraces().values().stream()
                        .flatMap(Stream::of)
                        .noneMatch(call -> call.getClassName().endsWith(".Stopwatch")
                                || call.getClassName().endsWith("Parser")));
    }

    /** A client whose message is cut short gets no answer, and rightly so. */
    private static void drain(RawClient client) throws IOException {
        try {
            String replies = client.replies();
            while (!replies.endsWith(".")) {
                assertThat(replies).doesNotContain("XX000");
                replies = client.replies();
            }
        } catch (SocketTimeoutException e) {
            client.close();
        }
    }
}
