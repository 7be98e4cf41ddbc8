package dev.varve.sqlport.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import com.ongres.scram.common.util.TlsServerEndpoint;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of one SCRAM-SHA-256 exchange, as in RFC 5802 and 7677. Under TLS, the client may bind it to the certificate. */
final class Scram {
    private static final ScramMechanism MECHANISM = ScramMechanism.SCRAM_SHA_256;
    private static final String BOUND = ScramMechanism.SCRAM_SHA_256_PLUS.getName();
    private static final int ITERATIONS = 4096;
    private static final int RANDOM_BYTES = 18;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** The header, which says how the client binds; and the rest, with a user's name that PostgreSQL ignores, and the nonce. */
    private static final Pattern FIRST =
            Pattern.compile("((?:[ny]|p=tls-server-end-point),,)(n=[^,]*,r=([!-+\\--~]+)(?:,.*)?)");

    private static final Pattern LAST = Pattern.compile("(c=([^,]*),r=([^,]*)(?:,.*)?),p=([A-Za-z0-9+/]{43}=)");

    private final Optional<byte[]> binding;
    private final byte[] salt = ScramFunctions.salt(RANDOM_BYTES, RANDOM);
    private String expectedBinding = "";
    private String nonce = "";
    private String transcript = "";

    Scram(Optional<X509Certificate> certificate) {
        this.binding = certificate.flatMap(Scram::binding);
    }

    private static Optional<byte[]> binding(X509Certificate certificate) {
        try {
            return Optional.of(TlsServerEndpoint.getChannelBindingHash(certificate));
        } catch (GeneralSecurityException e) {
            // RFC 5929 defines none for a signature without a hash of its own, such as Ed25519.
            return Optional.empty();
        }
    }

    List<String> mechanisms() {
        return binding.isPresent() ? List.of(BOUND, MECHANISM.getName()) : List.of(MECHANISM.getName());
    }

    /** Returns the answer to the client's first message. */
    String challenge(String mechanism, String message) {
        Matcher first = FIRST.matcher(message);
        // A y says that the client would have bound, had it been offered. If it was, someone has taken the offer out.
        if (!mechanisms().contains(mechanism)
                || !first.matches()
                || message.startsWith("p") != mechanism.equals(BOUND)
                || (message.startsWith("y") && binding.isPresent())) {
            throw new UserError(SqlState.PROTOCOL_VIOLATION, "The login must be by " + Words.list(mechanisms()) + ".");
        }
        byte[] header = first.group(1).getBytes(UTF_8);
        byte[] bound = mechanism.equals(BOUND) ? binding.orElseThrow() : new byte[0];
        expectedBinding = base64(ByteBuffer.allocate(header.length + bound.length)
                .put(header)
                .put(bound)
                .array());
        nonce = first.group(3) + base64(ScramFunctions.salt(RANDOM_BYTES, RANDOM));
        String challenge = "r=%s,s=%s,i=%s".formatted(nonce, base64(salt), ITERATIONS);
        transcript = first.group(2) + "," + challenge;
        return challenge;
    }

    /** Returns the server's own proof, if the client's last message proves that it knows the password. */
    Optional<String> verify(String message, String password) {
        Matcher last = LAST.matcher(message);
        if (!last.matches()
                || !last.group(2).equals(expectedBinding)
                || !last.group(3).equals(nonce)) {
            return Optional.empty();
        }
        String signed = transcript + "," + last.group(1);
        byte[] salted = ScramFunctions.saltedPassword(
                MECHANISM, StringPreparation.POSTGRESQL_PREPARATION, password.toCharArray(), salt, ITERATIONS);
        byte[] stored = ScramFunctions.storedKey(MECHANISM, ScramFunctions.clientKey(MECHANISM, salted));
        return ScramFunctions.verifyClientProof(MECHANISM, Base64.getDecoder().decode(last.group(4)), stored, signed)
                ? Optional.of("v="
                        + base64(ScramFunctions.serverSignature(
                                MECHANISM, ScramFunctions.serverKey(MECHANISM, salted), signed)))
                : Optional.empty();
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
