package dev.varve.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Story;
import dev.varve.spi.Server;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The SQL port as {@code varve serve} runs it, and TLS. */
class SqlHostTest {
    @RegisterExtension
    final Story story = new Story().set("readers", "{analysts: {password: '${PASSWORD}', tables: [t]}}");

    private final Map<String, String> variables = new HashMap<>(Map.of("PASSWORD", "pw", "VARVE_TOKEN", "token"));
    private final List<String> log = new CopyOnWriteArrayList<>();

    @BeforeEach
    void create() {
        story.rows("create table t as select 7 as id");
    }

    private Server start(OptionalInt sqlPort) {
        return Server.start(
                new Server.Options(story.root(), variables, "127.0.0.1", 0, sqlPort, Clock.systemUTC(), log::add));
    }

    private static int query(Server server, String options) throws SQLException {
        String url = "jdbc:" + server.sqlLink().orElseThrow().replace("127.0.0.1", "localhost") + "?" + options;
        try (Connection connection = DriverManager.getConnection(url, "analysts", "pw");
                ResultSet rows = connection.createStatement().executeQuery("from t")) {
            assertThat(rows.next()).isTrue();
            return rows.getInt(1);
        }
    }

    /** Writes a certificate for localhost, and its key in OpenSSL's older form. */
    private void certify(String name) throws GeneralSecurityException, IOException, OperatorCreationException {
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        X500Name host = new X500Name("CN=localhost");
        Object certificate = new JcaX509v3CertificateBuilder(
                        host,
                        BigInteger.ONE,
                        Date.from(Instant.EPOCH),
                        Date.from(Instant.parse("2200-01-01T00:00:00Z")),
                        host,
                        keys.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate()));
        for (Map.Entry<String, Object> part :
                Map.of("CERT", certificate, "KEY", keys.getPrivate()).entrySet()) {
            Path file = story.root().resolve(name + "." + part.getKey());
            try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
                pem.writeObject(part.getValue());
            }
            variables.put("VARVE_TLS_" + part.getKey(), file.toString());
        }
    }

    @Test
    void thePortIsOffUnlessAskedForAndOnlyThenNeedsItsPasswords() throws SQLException {
        try (Server server = start(OptionalInt.of(0))) {
            assertThat(query(server, "")).isEqualTo(7);
            assertThat(log).isEmpty();
        }
        variables.put("PASSWORD", "token");
        assertThatThrownBy(() -> start(OptionalInt.of(0))).hasMessageContaining("a reader has VARVE_TOKEN");
        variables.remove("PASSWORD");
        assertThatThrownBy(() -> start(OptionalInt.of(0))).hasMessageContaining("PASSWORD");
        try (Server server = start(OptionalInt.empty())) {
            assertThat(server.sqlLink()).isEmpty();
        }
    }

    @Test
    void oneCertificateServesBothPortsAndNothingGoesInTheClear() throws Exception {
        certify("own");
        Path certificate = Path.of(variables.get("VARVE_TLS_CERT"));
        try (Server server = start(OptionalInt.of(0))) {
            assertThat(query(server, "sslmode=verify-full&channelBinding=require&sslrootcert=" + certificate))
                    .isEqualTo(7);
            assertThat(query(server, "sslmode=require&channelBinding=disable")).isEqualTo(7);
            assertThatThrownBy(() -> query(server, "sslmode=disable")).hasMessageContaining("needs TLS");

            assertThat(server.link()).startsWith("https://");
            HttpResponse<String> answer = HttpClient.newBuilder()
                    .sslContext(SSLFactory.builder()
                            .withTrustMaterial(PemUtils.loadTrustMaterial(certificate))
                            .build()
                            .getSslContext())
                    .build()
                    .send(
                            HttpRequest.newBuilder(URI.create(
                                            server.link().replace("127.0.0.1", "localhost") + "?token=token"))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
            assertThat(answer.headers().firstValue("Set-Cookie"))
                    .get()
                    .asString()
                    .endsWith("Secure");
        }

        certify("other");
        variables.put("VARVE_TLS_CERT", certificate.toString());
        assertThatThrownBy(() -> start(OptionalInt.empty())).hasMessageContaining("is not the key of");
        variables.put("VARVE_TLS_KEY", certificate.toString());
        assertThatThrownBy(() -> start(OptionalInt.empty())).hasMessageContaining("has no private key");
        variables.remove("VARVE_TLS_KEY");
        assertThatThrownBy(() -> start(OptionalInt.empty())).hasMessageContaining("needs both");
    }
}
