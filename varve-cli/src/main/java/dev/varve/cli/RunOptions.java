package dev.varve.cli;

import dev.varve.RunRequest;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code run}, {@code plan} and {@code promote} all take. */
final class RunOptions {
    static final String SELECTORS =
            "silver.staff, silver.*, +silver.staff (with its inputs) , silver.staff+ (with its readers), tag:finance or owner:NAME. Default: everything.";

    @Option(
            names = "--slice",
            paramLabel = "SLICE",
            description = "Build only this slice: 2020-06-25, 2020-06 or 2020-06-25T14.")
    @Nullable
    String slice;

    @Option(
            names = "--from",
            paramLabel = "SLICE",
            description = "Build no slice before this one in this run. They stay stale for a later one.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "SLICE", description = "Build up to this slice, even past the inputs' newest.")
    @Nullable
    String to;

    @Option(
            names = "--date",
            paramLabel = "DAY",
            description = "The run's date, for undated files and $today. Default: today.")
    @Nullable
    String date;

    @Option(names = "--force", description = "Rebuild or reload what is selected, stale or not.")
    boolean force;

    @Option(names = "--allow-loss", description = "Go ahead where slices would be lost that no run can bring back.")
    boolean allowLoss;

    @Option(
            names = "--keep-stored",
            description = "Go ahead with an edit to a source that cannot reach the rows whose files are gone.")
    boolean keepStored;

    @Option(names = "--jobs", paramLabel = "N", description = "Slices at a time. Default: one for each processor.")
    @Nullable
    Integer jobs;

    @Option(
            names = "--pin",
            paramLabel = "INPUT=SLICE[@VERSION]",
            description = "Build the slice from exactly this input, and keep to it.")
    List<String> pins = new ArrayList<>();

    @Option(names = "--unpin", description = "Lift the slice's pins.")
    boolean unpin;

    @Mixin
    final Exclusions exclusions = new Exclusions();

    RunRequest request(List<String> selectors) {
        if (slice != null && (from != null || to != null)) {
            throw new UsageError("Give --slice, or --from and --to, but not both.");
        }
        RunRequest request = RunRequest.select(exclusions.from(selectors));
        request = slice == null ? request : request.slice(slice);
        request = from == null ? request : request.from(from);
        request = to == null ? request : request.to(to);
        request = date == null ? request : request.date(day(date));
        request = jobs == null ? request : request.jobs(jobs);
        request = force ? request.force() : request;
        request = allowLoss ? request.allowLoss() : request;
        request = keepStored ? request.keepStored() : request;
        for (String pin : pins) {
            int equals = pin.indexOf('=');
            if (equals < 0) {
                throw new UsageError("Write a pin as INPUT=SLICE, such as --pin bronze.employees=2020-06-24.");
            }
            request = request.pin(pin.substring(0, equals), pin.substring(equals + 1));
        }
        return unpin ? request.unpin() : request;
    }

    static LocalDate day(String text) {
        try {
            return LocalDate.parse(text);
        } catch (DateTimeParseException e) {
            throw new UsageError("--date needs a day such as 2020-06-25, and not " + text + ".");
        }
    }
}
