package dev.varve.command.publish;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.catalog.Notes;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What the copies of one publish share.
 *
 * @param notes ignore what a dry run writes to them
 * @param steps takes what has been done
 */
public record Publication(
        Workspace workspace,
        Notes notes,
        Scratch scratch,
        Set<Option> options,
        PublishGuard guard,
        RunLog runLog,
        ProgressListener listener,
        List<Step> steps) {
    public enum Option {
        /** Slices that have not changed are sent too. */
        FORCE,
        /** Nothing is sent, and the steps say what would be. */
        DRY_RUN
    }

    /**
     * @param rows none for a slice that was removed
     * @param replaces whether an earlier copy of the slice was there
     */
    public record Step(String copy, TableName table, Slice slice, OptionalLong rows, boolean replaces) {}

    boolean force() {
        return options.contains(Option.FORCE);
    }

    boolean isDryRun() {
        return options.contains(Option.DRY_RUN);
    }

    /** The number of rows that a slice's copy gets. */
    long rows(TableSnapshot table, Slice slice) {
        return workspace
                .engines()
                .work(scratch, context -> context.session().count(context.scan(table, table.files(slice))));
    }

    /** Returns whether a slice may go out. One that may not has failed, and its copy stays as it is. */
    boolean admits(TableSnapshot table, Slice slice) {
        Optional<String> refusal = guard.why(table, slice);
        refusal.ifPresent(why -> runLog.add(RunLog.Outcome.FAILED, table.name(), slice, why));
        return refusal.isEmpty();
    }

    /** A copy that was sent before its slice became stale or blocked is not sent again, and so has not failed. */
    void warnOfUnsettledCopies(TableSnapshot table, Predicate<Slice> sends) {
        Set<Slice> failed = runLog.entries(RunLog.Outcome.FAILED).stream()
                .filter(entry -> entry.table().equals(table.name()))
                .map(RunLog.Entry::slice)
                .collect(Collectors.toSet());
        List<Slice> unsettled = table.state().slices().stream()
                .filter(slice -> table.layout().storedAs(slice).equals(slice)
                        && sends.test(slice)
                        && !failed.contains(slice)
                        && guard.why(table, slice).isPresent())
                .toList();
        if (!unsettled.isEmpty()) {
            runLog.warn(
                    Slice.in(table.name(), unsettled)
                            + " has become stale or blocked since it was published, so its copy may be wrong. See varve status.");
        }
    }

    /** Returns a text for each stored slice, which changes when its rows do. */
    static Map<Slice, String> contents(TableSnapshot table, Grain grain) {
        Map<Slice, String> contents = table.state()
                .stored()
                .filter(receipt -> receipt.slice().grain() == grain)
                .collect(toMap(Receipt::slice, receipt -> contentOf(table, receipt)));
        if ((table.isManaged() && table.schema().has(SystemColumns.SLICE) == (grain == Grain.WHOLE))
                || (contents.isEmpty() && !table.files().isEmpty())) {
            throw new Failure("It is not stored as its definition now says. Run first.");
        }
        return contents;
    }

    static String contentOf(TableSnapshot table, Receipt receipt) {
        return Digest.of(table.state().generation(), receipt.contentId());
    }
}
