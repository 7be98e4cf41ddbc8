package dev.varve.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.mozilla.universalchardet.UniversalDetector;

/** Finds a text's encoding: by its byte order mark, by its being valid UTF-8, or else by the statistics of its bytes. */
final class Encodings {
    private static final int SAMPLE = 1 << 16;
    private static final int CONTEXT = 64;
    private static final Charset WESTERN = Charset.forName("windows-1252");
    private static final List<Charset> LATIN = List.of(WESTERN, Charset.forName("windows-1250"));
    /** A symbol within a word, or a byte that the code page lacks. */
    private static final Pattern ODD = Pattern.compile("\\p{L}[^\\p{L}\\p{ASCII}’´–—·\\u00A0\\u00AD…]\\p{L}|\\uFFFD");
    /** The detector names the standard, and files use Microsoft's superset or its near twin. */
    private static final Map<String, String> IN_PRACTICE = Map.of(
            "SHIFT_JIS",
            "windows-31j",
            "MACCYRILLIC",
            "windows-1251",
            "EUC-KR",
            "x-windows-949",
            "ISO-8859-8",
            "windows-1255");

    record Finding(Charset charset, boolean guessed) {}

    private Encodings() {}

    static Finding find(InputStream bytes, Optional<Charset> given, Formats.EncodingScan encodingScan)
            throws IOException {
        byte[] sample = bytes.readNBytes(SAMPLE);
        String marked = UniversalDetector.detectCharsetFromBOM(sample);
        Optional<Charset> certain = Optional.ofNullable(marked)
                .filter(Charset::isSupported)
                .map(Charset::forName)
                .or(() -> given)
                .or(() -> wide(sample));
        if (certain.isPresent()) {
            return new Finding(certain.get(), false);
        }
        if (IntStream.range(0, Math.min(sample.length, CONTEXT * 4))
                .anyMatch(i -> sample[i] >= 0 && sample[i] < '\t')) {
            throw new IOException("it is not text. Check that its format is what its name says");
        }
        byte[] telling = encodingScan == Formats.EncodingScan.WHOLE ? firstBeyondAscii(sample, bytes) : sample;
        return isUtf8(telling) ? new Finding(UTF_8, false) : new Finding(guess(telling), true);
    }

    /** UTF-16 without its mark still shows by the zero in every other byte. */
    private static Optional<Charset> wide(byte[] sample) {
        int pairs = Math.min(sample.length, CONTEXT * 4) / 2;
        long even = IntStream.range(0, pairs).filter(i -> sample[2 * i] == 0).count();
        long odd = IntStream.range(0, pairs).filter(i -> sample[2 * i + 1] == 0).count();
        return Math.min(even, odd) * 10 > pairs || Math.max(even, odd) * 3 <= pairs
                ? Optional.empty()
                : Optional.of(odd > even ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16BE);
    }

    private static byte[] firstBeyondAscii(byte[] start, InputStream rest) throws IOException {
        for (byte[] block = start; block.length > 0; block = rest.readNBytes(SAMPLE)) {
            byte[] bytes = block;
            if (IntStream.range(0, bytes.length).anyMatch(i -> bytes[i] < 0)) {
                byte[] more = rest.readNBytes(SAMPLE);
                return ByteBuffer.allocate(bytes.length + more.length)
                        .put(bytes)
                        .put(more)
                        .array();
            }
        }
        return start;
    }

    private static boolean isUtf8(byte[] sample) {
        return !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(sample), CharBuffer.allocate(sample.length), sample.length < SAMPLE)
                .isError();
    }

    /** Latin text has its accents scattered, and too few for statistics. Other scripts come in runs, which the detector knows well. */
    private static Charset guess(byte[] sample) throws IOException {
        if (new String(sample, UTF_8)
                        .chars()
                        .filter(c -> c > 127 && c != '\uFFFD')
                        .count()
                > 2
                        * new String(sample, UTF_8)
                                .chars()
                                .filter(c -> c == '\uFFFD')
                                .count()) {
            throw new IOException(
                    "it is mostly UTF-8, but some of its bytes are not. Deliver it again in one encoding, or set encoding");
        }
        long high = IntStream.range(0, sample.length).filter(i -> sample[i] < 0).count();
        long inRuns = IntStream.range(2, sample.length)
                .filter(i -> sample[i] < 0 && sample[i - 2] < 0 && (sample[i - 1] < 0 || sample[i] == sample[i - 2]))
                .count();
        if (inRuns * 4 <= high) {
            return Collections.min(
                    LATIN,
                    Comparator.comparingLong(charset ->
                            ODD.matcher(new String(sample, charset)).results().count()));
        }
        UniversalDetector detector = new UniversalDetector();
        detector.handleData(sample);
        detector.dataEnd();
        return Optional.ofNullable(detector.getDetectedCharset())
                .map(name -> IN_PRACTICE.getOrDefault(name, name))
                .filter(Charset::isSupported)
                .map(Charset::forName)
                .filter(charset -> !charset.equals(WESTERN) && !charset.equals(UTF_8))
                .orElseThrow(
                        () -> new IOException(
                                "it is not UTF-8, and too short to tell its code page. Set encoding, such as encoding: windows-1251"));
    }
}
