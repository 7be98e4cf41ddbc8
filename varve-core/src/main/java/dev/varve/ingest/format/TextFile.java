package dev.varve.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.error.Failure;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** A file's characters, whatever its compression and encoding. */
record TextFile(Path file, Charset charset) {
    private static final int BUFFER = 1 << 16;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    static TextFile open(Formats.Request request) throws IOException {
        Optional<Charset> given = request.intake().dialect().encoding();
        try (InputStream bytes = bytes(request.file())) {
            Encodings.Finding finding = Encodings.find(bytes, given, request.encodingScan());
            if (finding.guessed()) {
                request.notes()
                        .warn(
                                "encoding",
                                "is not UTF-8, and was read as " + finding.charset()
                                        + ". If that is wrong, set encoding.");
            }
            return new TextFile(request.file(), finding.charset());
        }
    }

    /** Bytes that the encoding does not allow are an error, never a replacement character. */
    BufferedReader reader() throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(bytes(file), charset.newDecoder()), BUFFER);
        try {
            reader.mark(1);
            if (reader.read() != BYTE_ORDER_MARK) {
                reader.reset();
            }
            return reader;
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    boolean isPlainUtf8() throws IOException {
        return charset.equals(UTF_8) && compression(file).isEmpty();
    }

    private static String compression(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            String magic = HexFormat.of().formatHex(bytes.readNBytes(4));
            return magic.startsWith("1f8b") ? "gzip" : magic.matches("28b52ffd|5.2a4d18") ? "zstd" : "";
        }
    }

    private static InputStream bytes(Path file) throws IOException {
        String compression = compression(file);
        long packed = Files.size(file);
        InputStream stored = new BufferedInputStream(Files.newInputStream(file), BUFFER);
        if (compression.isEmpty()) {
            return stored;
        }
        try {
            InputStream unpacked = compression.equals("gzip")
                    ? GzipCompressorInputStream.builder()
                            .setInputStream(stored)
                            .setDecompressConcatenated(true)
                            .get()
                    : new ZstdInputStreamNoFinalizer(stored);
            return new Unpacked(unpacked, packed);
        } catch (IOException e) {
            stored.close();
            throw e;
        }
    }

    private static final class Unpacked extends ProxyInputStream {
        private final long packed;
        private long count;

        Unpacked(InputStream bytes, long packed) {
            super(bytes);
            this.packed = packed;
        }

        @Override
        protected void afterRead(int read) throws IOException {
            count += Math.max(read, 0);
            FileLimits.checkUnpacked(packed, count);
        }

        @Override
        protected void handleIOException(IOException cause) throws IOException {
            String detail = Failure.messageOf(cause);
            throw detail.contains("limit")
                    ? cause
                    : new IOException("it is cut off or damaged, and does not unpack. Deliver it again", cause);
        }
    }
}
