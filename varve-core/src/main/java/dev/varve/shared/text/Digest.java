package dev.varve.shared.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;

/** The one hash of the product: SHA-256, cut to 128 bits. Receipts store it, so it never changes. */
public final class Digest {
    private static final int BYTES = 16;

    private Digest() {}

    public static String of(String... parts) {
        return hex(hash(parts));
    }

    public static String of(byte[] content) {
        return hex(sha256().digest(content));
    }

    public static String of(InputStream content) throws IOException {
        MessageDigest sha = sha256();
        byte[] buffer = new byte[1 << 16];
        for (int read = content.read(buffer); read >= 0; read = content.read(buffer)) {
            sha.update(buffer, 0, read);
        }
        return hex(sha.digest());
    }

    /** Returns a hash that can be added to others. The sum over a set identifies the set, and the sum over a range is the difference of two prefix sums. */
    public static long additive(String... parts) {
        return ByteBuffer.wrap(hash(parts)).getLong();
    }

    /** Returns a new random id. */
    public static String randomId() {
        return of(UUID.randomUUID().toString()).substring(0, BYTES);
    }

    private static byte[] hash(String... parts) {
        MessageDigest sha = sha256();
        for (String part : parts) {
            sha.update((part.length() + ":" + part).getBytes(UTF_8));
        }
        return sha.digest();
    }

    private static String hex(byte[] hash) {
        return HexFormat.of().formatHex(hash, 0, BYTES);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
