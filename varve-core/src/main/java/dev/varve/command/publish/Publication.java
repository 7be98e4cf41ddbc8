package dev.varve.command.publish;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.WriteSession;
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

/**
 * What the copies of one publish share.
 *
 * @param force whether slices that have not changed are sent too
 * @param steps takes what has been done
 */
public record Publication(
        WriteSession writer,
        boolean force,
        PublishGuard superseded,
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
