package dev.varve.pipeline.ingest.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.shared.error.Failure;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** A file's characters, whatever its compression and encoding. */
final class TextFile {
    private static final int BUFFER = 1 << 16;
    private static final int START = 256;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final Path file;
    private final FileNotes notes;

    /** It stays open for as long as all that has been read is ASCII. */
    private @Nullable Charset charset;

    private TextFile(Path file, FileNotes notes, @Nullable Charset charset) {
        this.file = file;
        this.notes = notes;
        this.charset = charset;
    }

    static TextFile open(Formats.Request request) throws IOException {
        try (BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(bytes(request.file()))
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_32BE,
                        ByteOrderMark.UTF_32LE)
                .get()) {
            Charset charset = bytes.hasBOM()
                    ? Charset.forName(bytes.getBOMCharsetName())
                    : request.intake().dialect().encoding().orElse(null);
            byte[] start = bytes.readNBytes(START);
            if (charset == null && IntStream.range(0, start.length).anyMatch(i -> start[i] >= 0 && start[i] < '\t')) {
                charset = Encodings.of(start);
                if (!charset.name().matches("UTF-(16|32).*")) {
                    throw new IOException("it is not text. Check that its format is what its name says");
                }
            }
            return new TextFile(request.file(), request.notes(), charset);
        }
    }

    Path file() {
        return file;
    }

    /** Bytes that the encoding does not allow are an error, never a replacement character. */
    BufferedReader reader() throws IOException {
        BufferedReader reader = new BufferedReader(new Decoder(bytes(file)), BUFFER);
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

    /** Settles the encoding at the first byte that is not ASCII, wherever that lies. */
    private final class Decoder extends Reader {
        private final InputStream bytes;
        private Reader block = Reader.nullReader();
        private boolean isLast;

        Decoder(InputStream bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read(char[] target, int offset, int length) throws IOException {
            int count = block.read(target, offset, length);
            if (count >= 0 || isLast) {
                return count;
            }
            byte[] next = bytes.readNBytes(BUFFER);
            String text = new String(next, US_ASCII);
            if (charset == null && text.indexOf('\uFFFD') < 0) {
                block = new StringReader(text);
                isLast = next.length < BUFFER;
            } else {
                byte[] sample = ArrayUtils.addAll(next, bytes.readNBytes(BUFFER));
                charset = charset == null ? charsetOf(sample) : charset;
                block = new InputStreamReader(
                        new SequenceInputStream(new ByteArrayInputStream(sample), bytes), charset.newDecoder());
                isLast = true;
            }
            return read(target, offset, length);
        }

        @Override
        public void close() throws IOException {
            bytes.close();
        }
    }

    private Charset charsetOf(byte[] sample) throws IOException {
        boolean isUtf8 = !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(sample), CharBuffer.allocate(sample.length), sample.length < 2 * BUFFER)
                .isError();
        Charset found = isUtf8 ? UTF_8 : Encodings.of(sample);
        if (!found.equals(UTF_8)) {
            notes.warn("encoding", "is not UTF-8, and was read as " + found + ". If that is wrong, set encoding.");
        }
        return found;
    }

    /** Returns whether the engine may try to read it as it lies. The engine refuses what is not UTF-8. */
    boolean isPlainUtf8() throws IOException {
        return (charset == null || charset.equals(UTF_8)) && compression(file).isEmpty();
    }

    /** Returns whether its last line has no end. A packed file has a checksum, which tells a cut better. */
    boolean endsWithinLine() throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            bytes.skipNBytes(Math.max(0, Files.size(file) - Integer.BYTES));
            return compression(file).isEmpty()
                    && !new String(bytes.readAllBytes(), ISO_8859_1).matches("(?s).*[\r\n][\0\u001A]*");
        }
    }

    private static String compression(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            String magic = HexFormat.of().formatHex(bytes.readNBytes(4));
            return magic.startsWith("1f8b") ? "gzip" : magic.matches("28b52ffd|5.2a4d18") ? "zstd" : "";
        }
    }

    static InputStream bytes(Path file) throws IOException {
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
