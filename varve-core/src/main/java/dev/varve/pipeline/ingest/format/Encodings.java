package dev.varve.pipeline.ingest.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.project.FileDialect;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.tika.detect.EncodingResult;
import org.apache.tika.ml.chardetect.MojibusterEncodingDetector;

/** Asks Tika what some bytes are that are not UTF-8. */
final class Encodings {
    private static final List<String> LATIN = List.of("windows-1252", "windows-1250");

    /** Tika takes a lone accent or £ for Chinese. Any script but Latin has whole words beyond ASCII. */
    private static final Pattern OTHER_SCRIPT = Pattern.compile("(?s)[^\\x00-\\x7f]{4}|(\\x83[\\x40-\\x96]){2}|\\x00");

    private Encodings() {}

    static Charset of(byte[] sample) throws IOException {
        String bytes = new String(sample, ISO_8859_1);
        String telling = bytes.contains("\0")
                ? bytes
                : bytes.lines()
                        .filter(line -> !StringUtils.isAsciiPrintable(line.replace('\t', ' ')))
                        .collect(joining("\n"));
        boolean mayBeAny = OTHER_SCRIPT.matcher(telling).find();
        return new MojibusterEncodingDetector()
                .detect(telling.getBytes(ISO_8859_1)).stream()
                        .map(EncodingResult::getCharset)
                        .filter(charset -> mayBeAny || charset.equals(UTF_8) || LATIN.contains(charset.name()))
                        .findFirst()
                        .map(found -> FileDialect.inPractice(found))
                        .orElse(Charset.forName(LATIN.get(0)));
    }
}
