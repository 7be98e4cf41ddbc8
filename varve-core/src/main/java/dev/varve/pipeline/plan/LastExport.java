package dev.varve.pipeline.plan;

import dev.varve.project.FilePattern;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Tells which of several exports of one delivery is the last, by their names. */
final class LastExport {
    private static final Pattern HALF_DAY_CLOCK =
            Pattern.compile("(?i)(?<!\\d)(1[0-2]|0?[1-9])((?:[-._:]?[0-5]\\d){1,2})[-_\\h]?([ap])m(?!\\pL)");
    private static final Pattern LAST_TIME = Pattern.compile("(?<!\\d)([01]\\d|2[0-3])([0-5]\\d){1,2}(?=\\D*$)");
    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final int NUMBER_WIDTH = 40;

    private LastExport() {}

    /** Compares names without their extensions, and digits as numbers. Where each ends in a time of day, one without seconds has 00. */
    static String of(List<String> paths) {
        boolean areTimes =
                paths.stream().allMatch(path -> LAST_TIME.matcher(name(path)).find());
        return Collections.max(
                paths,
                Comparator.comparing((String path) -> padded(areTimes ? withSeconds(name(path)) : name(path)))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Returns the name without its extension, and with times on a clock of 24 hours. */
    private static String name(String path) {
        return HALF_DAY_CLOCK
                .matcher(FilePattern.nameOf(path).replaceFirst("(?i)(\\.[a-z][a-z0-9]*)?(\\.gz|\\.zst)?$", ""))
                .replaceAll(time -> StringUtils.leftPad(String.valueOf(hour(time)), 2, '0') + time.group(2));
    }

    private static int hour(MatchResult time) {
        return Integer.parseInt(time.group(1)) % 12 + (time.group(3).equalsIgnoreCase("p") ? 12 : 0);
    }

    private static String withSeconds(String name) {
        return LAST_TIME.matcher(name).replaceFirst(time -> StringUtils.rightPad(time.group(), "HHmmss".length(), '0'));
    }

    private static String padded(String name) {
        return NUMBER.matcher(name).replaceAll(number -> StringUtils.leftPad(number.group(), NUMBER_WIDTH, '0'));
    }
}
