package dev.varve.publish;

import static java.util.stream.Collectors.toMap;

import dev.varve.catalog.WriteSession;
import dev.varve.error.Failure;
import dev.varve.receipt.Receipt;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunLog;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the copies of one publish share.
 *
 * @param force whether slices that have not changed are sent too
 * @param steps takes what has been done
 */
public record Publication(
        WriteSession writer,
        boolean force,
        Superseded superseded,
        RunLog runLog,
        ProgressListener listener,
        List<Step> steps) {
    /** @param rows none for a slice that was removed */
    public record Step(String copy, TableName table, Slice slice, OptionalLong rows) {}

    /** Returns whether a slice may go out. One that may not has failed, and its copy stays as it is. */
    boolean admits(TableSnapshot table, Slice slice) {
        Optional<String> refusal = superseded.why(table, slice);
        refusal.ifPresent(why -> runLog.add(RunLog.Outcome.FAILED, table.name(), slice, why));
        return refusal.isEmpty();
    }

    /** Returns a text for each stored slice, which changes when its rows do. */
    static Map<Slice, String> contents(TableSnapshot table, Grain grain) {
        Map<Slice, String> contents = table.state().receipts().values().stream()
                .filter(receipt -> !receipt.isDropped() && receipt.slice().grain() == grain)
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
