package dev.varve.pipeline.ingest;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Finds the files of one delivery that are the same export twice, and whose rows would be added together. */
public final class RepeatedExports {
    /** A path whose last digits are a time of day, or a count of seconds since 1970. */
    private static final Pattern TIMED = Pattern.compile(
            "(?s)(.*?)(?<=^|\\D|\\d{8})((?:[01]\\d|2[0-3])([-:._h]?)[0-5]\\d(?:\\3[0-5]\\d(?:\\.?\\d{1,6})?)?|1\\d{9}(?:\\d{3})?)([^\\d/]*)");

    /** What a browser, a file manager or a person adds to a name that is taken. */
    private static final Pattern RESAVED = Pattern.compile(
            "(?i)( ?\\(\\d+\\)|[-_. ]+(copy( \\d+)?|corrected|fixed|final|new|revised|updated|v\\d+|([01]\\d|2[0-3])([-.:]?[0-5]\\d){1,2}(?<!00\\d\\d)))(?=(\\.\\w+){1,2}$)");

    private static final Pattern DATED = Pattern.compile(
            "(?s)(.*\\D)?((19|20)\\d\\d([-._]?)[01]\\d\\4[0-3]\\d|[0-3]\\d([-._]?)[0-3]\\d\\5(19|20)\\d\\d)");
    private static final Pattern COUNTS = Pattern.compile("(?is).*(part|page|chunk|batch|seq|file|split)[-_. ]?");

    /** @param checksum the same for files that have the same bytes */
    public record File(String path, String checksum, BooleanSupplier hasRows) {}

    private RepeatedExports() {}

    /** @param setting the one that would pick among them */
    public static void refuse(Source source, List<File> files, String setting) {
        if (files.size() < 2
                || source.landing().pick().isPresent()
                || source.feed().isPresent()
                || source.changeLogFormat().namesItsFiles()) {
            return;
        }
        String advice = "If only one counts, %s. If all do, set pick: all."
                .formatted(
                        setting.equals("pick")
                                ? "set pick: last, or add the other to exclude"
                                : "name it under " + setting);
        Map<List<?>, File> seen = new HashMap<>();
        for (File file : files) {
            File twin = seen.putIfAbsent(
                    List.of(file.checksum, source.landing().files().values(file.path)), file);
            // Batches that have come under one name have been told apart already.
            if (twin != null && !twin.path.equals(file.path) && file.hasRows.getAsBoolean()) {
                throw new Failure("%s has the same bytes as %s, so each row would count twice. %s"
                        .formatted(file.path, twin.path, advice));
            }
        }
        if (source.deliversEverything() && source.rules().key().isEmpty()) {
            Set<String> paths = files.stream().map(File::path).collect(Collectors.toSet());
            for (File file : files) {
                String original = RESAVED.matcher(file.path).replaceFirst("");
                if (!original.equals(file.path) && paths.contains(original)) {
                    throw new Failure("%s is named like a later export of %s, whose rows would be added together. %s"
                            .formatted(file.path, original, advice));
                }
            }
            differingByTime(files.stream().map(File::path).toList()).ifPresent(alike -> {
                throw new Failure(
                        "%s differ only by a time of day, so they are most likely exports of the same rows, which would be added together. %s"
                                .formatted(Words.list(alike), advice));
            });
        }
    }

    /** Returns the first paths that differ in nothing else. Numbers that follow each other count parts. */
    public static Optional<List<String>> differingByTime(List<String> paths) {
        return paths.stream()
                .map(TIMED::matcher)
                .filter(parts -> parts.matches()
                        && !COUNTS.matcher(parts.group(1)).matches()
                        && !DATED.matcher(parts.group(1) + parts.group(2)).matches())
                .collect(groupingBy(
                        parts -> List.of(parts.group(1), parts.group(4)), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(alike -> {
                    LongSummaryStatistics numbers = alike.stream()
                            .mapToLong(parts -> Long.parseLong(StringUtils.getDigits(parts.group(2))))
                            .summaryStatistics();
                    return alike.size() > 1
                            && (numbers.getMax() - numbers.getMin() >= alike.size()
                                    || !alike.get(0).group(2).matches("\\d+"));
                })
                .map(alike -> alike.stream().map(Matcher::group).toList())
                .findFirst();
    }
}
