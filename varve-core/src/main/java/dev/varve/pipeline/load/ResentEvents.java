package dev.varve.pipeline.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.project.Source;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputRows;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Counts the events that a load has sent again under a source's key, and that therefore replace earlier ones. Create it before the load. */
public final class ResentEvents {
    private final RunContext run;
    private final Source source;
    private final TableState before;
    private final Instant began;

    public ResentEvents(RunContext run, Source source) {
        this.run = run;
        this.source = source;
        this.before = run.catalog().state(source.name());
        this.began = run.writer().clock().instant().truncatedTo(ChronoUnit.MICROS);
    }

    public void warn() {
        TableSnapshot table = run.catalog().snapshot(source.name());
        if (source.eventTime().isEmpty()
                || source.rules().key().isEmpty()
                || table.state().equals(before)) {
            return;
        }
        Set<String> known = before.loadedFiles().map(LoadedFile::contentId).collect(toSet());
        Set<Instant> fresh = table.state()
                .loadedFiles()
                .filter(file -> !known.contains(file.contentId()))
                .flatMap(file -> file.eventHours().starts().stream())
                .collect(toSet());
        Map<Instant, Long> senders = table.state()
                .loadedFiles()
                .flatMap(file -> file.eventHours().starts().stream())
                .filter(fresh::contains)
                .collect(groupingBy(hour -> hour, Collectors.counting()));
        // A feed's batches share one entry where they have the same hours.
        Predicate<Instant> shared =
                hour -> senders.getOrDefault(hour, 0L) > (source.feed().isPresent() ? 0 : 1);
        List<Slice> slices = table.state().receipts().values().stream()
                .filter(receipt -> receipt.files().stream()
                        .anyMatch(file -> file.eventHours().starts().stream().anyMatch(shared)))
                .map(Receipt::slice)
                .toList();
        long replaced = slices.isEmpty() ? 0 : run.work(source, context -> count(context.shuffling(), table, slices));
        if (replaced > 0) {
            run.runLog()
                    .warn(
                            "%s: %s came again with the same key and time. Both are stored, and only an append sees the earlier."
                                    .formatted(source.name(), Words.count(replaced, "event")));
        }
    }

    /** Counts no more of an event's earlier sendings than this load has rows of it, so that none is counted by two loads. */
    private long count(QueryContext context, TableSnapshot table, List<Slice> slices) {
        Input input = Input.of(run.project(), source.name());
        String identity = Sql.names(InputRows.eventIdentity(input));
        return context.session()
                .query("""
            SELECT CAST(coalesce(sum(n), 0) AS BIGINT) FROM (
                SELECT least(count(*) FILTER (WHERE "v$age" > 1), count(*) FILTER (WHERE _inserted_at >= %s)) AS n
                FROM (SELECT %s, _inserted_at, %s AS "v$age" FROM %s AS stored) AS ranked GROUP BY %2$s) AS counted""".formatted(
                                Sql.literal(began),
                                identity,
                                InputRows.sendingRank(input),
                                context.scan(table, table.files(slices)).from()))
                .get(0)
                .number(0);
    }
}
