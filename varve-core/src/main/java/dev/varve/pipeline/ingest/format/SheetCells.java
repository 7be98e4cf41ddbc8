package dev.varve.pipeline.ingest.format;

import dev.varve.pipeline.ingest.workbook.Workbook;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/** Gives a sheet's cells the values that Excel shows, by their types in ECMA-376 (part 1, 18.18.11) and their number formats (18.8.30). */
final class SheetCells {

    private static final Pattern DECORATION =
            Pattern.compile("\"[^\"]*\"|\\\\.|_.|\\*.|\\[(?![hms]+])[^]]*]|general|standard|e[+-]|am/pm");
    private static final Pattern OF_TIME = Pattern.compile("[ymdhs]");
    private static final Pattern ZEROS = Pattern.compile("0{2,}");
    private static final long DAY_MILLISECONDS = 86_400_000;

    /** Excel counts a 29 February 1900, so its days from March of that year on begin here. */
    private static final LocalDate DAY_ZERO = LocalDate.of(1899, 12, 30);

    private static final int LEAP_BUG = 60;
    private static final int DAYS_TO_1904 = 1462;
    private static final int LAST_DAY = 2_958_466;

    private final boolean countsFrom1904;
    private final Formats.Request request;
    private final Map<Workbook.NumberFormat, String> formats = new HashMap<>();

    SheetCells(boolean countsFrom1904, Formats.Request request) {
        this.countsFrom1904 = countsFrom1904;
        this.request = request;
    }

    GridRow row(Workbook.StoredRow row) throws IOException {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (Workbook.StoredCell stored : row.cells()) {
            Cell cell = cell(stored, row.line());
            if (cell != null) {
                if (stored.column() >= FileLimits.COLUMNS) {
                    throw new IOException(FileLimits.tooManyColumns());
                }
                while (cells.size() <= stored.column()) {
                    cells.add(null);
                }
                cells.set(stored.column(), cell);
            }
        }
        return new GridRow(row.line(), cells, null, () -> Cell.json(new Cell.Items(cells)));
    }

    private @Nullable Cell cell(Workbook.StoredCell stored, long line) {
        return switch (stored.type()) {
            case NUMBER -> number(new BigDecimal(stored.text()), format(stored.format()));
            case BOOLEAN -> new Cell.Typed(Scalar.BOOLEAN, stored.text());
            case ISO_TIME -> isoTime(stored.text(), format(stored.format()));
            case TEXT -> text(stored.text());
            case UNCOMPUTED -> {
                request.notes()
                        .warn(
                                "formula",
                                "has a formula without a stored result in %s%s, which is loaded as null. Open the workbook in Excel, and save it."
                                        .formatted(CellReference.convertNumToColString(stored.column()), line));
                yield null;
            }
        };
    }

    private @Nullable Cell text(String given) {
        String text = request.intake().dialect().trim() ? Words.trim(given) : given;
        return text.isEmpty() ? null : new Cell.Text(text, Cell.Origin.SHEET);
    }

    private Cell number(BigDecimal number, String format) {
        if (OF_TIME.matcher(format).find() && number.signum() >= 0 && number.doubleValue() < LAST_DAY) {
            return time(number, format);
        }
        if (number.stripTrailingZeros().scale() > 0 || number.precision() - number.scale() > 19) {
            return new Cell.Numeric(Words.shortest(number.doubleValue()));
        }
        String whole = number.toBigInteger().toString();
        // A format of zeros is how a sheet keeps the leading zeros of a code.
        return whole.length() < format.length()
                        && number.signum() >= 0
                        && ZEROS.matcher(format).matches()
                ? new Cell.Text("0".repeat(format.length() - whole.length()) + whole, Cell.Origin.SHEET)
                : new Cell.Numeric(whole);
    }

    /** The letters of a number format. Built-in formats that depend on the locale have only a number. */
    private String format(Workbook.NumberFormat format) {
        return formats.computeIfAbsent(format, any -> {
            int id = format.id();
            if ((id >= 14 && id <= 17) || (id >= 27 && id <= 31) || id == 36 || (id >= 50 && id <= 58)) {
                return "ymd";
            }
            return id >= 32 && id <= 35
                    ? "hms"
                    : DECORATION
                            .matcher(format.pattern().toLowerCase(Locale.ROOT))
                            .replaceAll("");
        });
    }

    private static boolean showsClock(String format) {
        return format.contains("h") || format.contains("s");
    }

    /** Excel's times have no zone, so it passes over the Z that some programs write. */
    private static Cell isoTime(String text, String format) {
        String local = text.replaceFirst("Z$", "");
        if (!local.matches("\\d{4}-.*")) {
            return new Cell.Text(local.replaceFirst("^T(?=\\d)", ""), Cell.Origin.TYPED);
        }
        boolean isDate = local.matches("[^T]*") || (!showsClock(format) && local.matches(".*T[0:.]*"));
        return isDate
                ? new Cell.Typed(Scalar.DATE, local.replaceFirst("T.*", ""))
                : new Cell.Typed(Scalar.TIMESTAMP, local.replaceFirst("(\\.\\d{6})\\d+$", "$1"));
    }

    private Cell time(BigDecimal serial, String format) {
        Duration since = Duration.ofMillis(Math.round(serial.doubleValue() * DAY_MILLISECONDS));
        boolean clock = showsClock(format);
        if (clock && !format.matches(".*[yd].*") && (since.toDays() == 0 || format.contains("["))) {
            String fraction =
                    since.toMillisPart() == 0 ? "" : String.format(Locale.ROOT, ".%03d", since.toMillisPart());
            return new Cell.Text(
                    String.format(
                            Locale.ROOT,
                            "%02d:%02d:%02d%s",
                            since.toHours(),
                            since.toMinutesPart(),
                            since.toSecondsPart(),
                            fraction),
                    Cell.Origin.TYPED);
        }
        LocalDateTime time = DAY_ZERO.plusDays(countsFrom1904 ? DAYS_TO_1904 : since.toDays() < LEAP_BUG ? 1 : 0)
                .atStartOfDay()
                .plus(since);
        return clock || !time.toLocalTime().equals(LocalTime.MIDNIGHT)
                ? new Cell.Typed(Scalar.TIMESTAMP, time.toString())
                : new Cell.Typed(Scalar.DATE, time.toLocalDate().toString());
    }
}
