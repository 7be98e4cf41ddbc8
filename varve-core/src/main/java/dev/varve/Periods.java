package dev.varve;

import dev.varve.command.close.Closer;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Closes periods, and opens them again. Each call waits for the lake's other writers. Get one from {@link Varve#periods}. */
public final class Periods {
    /**
     * @param tag null for a reopen
     * @param tables by table, the stored slices that have been closed, or opened
     * @param missing by source, the deliveries that a close has gone ahead without
     * @param pending by table, the slices that were closed before a close, and still hold a change back
     */
    public record Report(
            String period,
            @Nullable String tag,
            Map<String, List<String>> tables,
            Map<String, List<String>> missing,
            Map<String, List<String>> pending) {}

    private final Supplier<Lakehouse> opener;
    private final Progress progress;
    private final boolean allowsMissing;

    Periods(Supplier<Lakehouse> opener, Progress progress, boolean allowsMissing) {
        this.opener = opener;
        this.progress = progress;
        this.allowsMissing = allowsMissing;
    }

    /** Returns these calls, of which a close goes ahead although a delivery that is due has not come. */
    public Periods allowingMissing() {
        return new Periods(opener, progress, true);
    }

    /**
     * Closes some models, and all that they are built from, through the end of a period, and tags the lake. It throws while a slice of that time is stale, failed or blocked.
     *
     * @param period such as {@code 2024-03}, {@code 2024-Q1} or a day
     * @param selectors none for all models
     */
    public Report close(String period, List<String> selectors) {
        return change(period, closer -> closer.close(selectors, allowsMissing));
    }

    /** Opens a period and all later ones, so that the next run restates them. */
    public Report reopen(String period, List<String> selectors) {
        return change(period, closer -> closer.reopen(selectors));
    }

    private Report change(String period, Function<Closer, Closer.Result> work) {
        return VarveException.translating(() -> opener.get()
                .requireProduction("Periods are closed and reopened")
                .write(new ProgressAdapter(progress), writer -> {
                    Closer.Result result = work.apply(new Closer(writer, period));
                    return new Report(
                            writer.project().calendar().parse(period).toString(),
                            result.tag().orElse(null),
                            texts(result.tables()),
                            texts(result.missing()),
                            texts(result.pending()));
                }));
    }

    private static Map<String, List<String>> texts(Map<TableName, List<Slice>> slices) {
        Map<String, List<String>> texts = new LinkedHashMap<>();
        slices.forEach((table, own) ->
                texts.put(table.toString(), own.stream().map(Slice::toString).toList()));
        return texts;
    }
}
