package dev.varve.load;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.catalog.QueryContext;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.project.Source;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunContext;
import dev.varve.sql.Sql;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts the events that a load has sent again under a source's key, and that therefore replace earlier ones. Create it before the load. */
public final class ResentEvents {
    private final RunContext run;
    private final Source source;
    private final TableState before;
    private final Instant began;

    public ResentEvents(RunContext run, Source source) {
        this.run = run;
        this.source = source;
        this.before = run.workspace().catalog().snapshot(source.name()).state();
        this.began = run.workspace().now().truncatedTo(ChronoUnit.MICROS);
    }

    public void warn() {
        TableSnapshot table = run.workspace().catalog().snapshot(source.name());
        if (source.eventTime().isEmpty()
                || source.rules().key().isEmpty()
                || table.state().equals(before)) {
            return;
        }
        Set<String> known = files(before).map(LoadedFile::contentId).collect(toSet());
        Set<Instant> fresh = files(table.state())
                .filter(file -> !known.contains(file.contentId()))
                .flatMap(file -> file.eventHours().starts().stream())
                .collect(toSet());
        Map<Instant, Long> senders = files(table.state())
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

    private static Stream<LoadedFile> files(TableState table) {
        return table.receipts().values().stream().flatMap(receipt -> receipt.files().stream());
    }

    /** Counts no more of an event's earlier sendings than this load has rows of it, so that none is counted by two loads. */
    private long count(QueryContext context, TableSnapshot table, List<Slice> slices) {
        Input input = Input.of(run.workspace().project(), source.name());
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
