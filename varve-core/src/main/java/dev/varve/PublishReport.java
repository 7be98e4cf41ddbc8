package dev.varve;

import dev.varve.command.publish.Publication;
import dev.varve.command.publish.PublishGuard;
import dev.varve.command.publish.Publisher;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a publish did, or would do. A slice is null for a table without slices. */
public record PublishReport(
        List<Sent> published, List<Sent> removed, List<RunReport.Failed> failed, List<String> warnings) {
    /**
     * @param copy such as {@code acme.hr.silver_staff}, or a file's path
     * @param rows null for a slice that was removed
     * @param replaces whether an earlier copy of the slice was there
     */
    public record Sent(
            String copy,
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            boolean replaces) {}

    /** Publishes, and reports on it. */
    static PublishReport of(
            Function<Consumer<String>, Lakehouse> opener,
            List<String> targets,
            Set<Publication.Option> options,
            Optional<PublishGuard.Run> after,
            Progress progress) {
        RunLog runLog = new RunLog();
        return VarveException.translating(() -> {
            Lakehouse lakehouse = opener.apply(runLog::warn).requireProduction("Tables are published");
            return of(
                    Publisher.publish(lakehouse, targets, options, after, runLog, new ProgressAdapter(progress)),
                    RunReport.of(runLog));
        });
    }

    /** Returns what a run vouches for. One that had a failure or a range vouches for nothing. */
    static Optional<PublishGuard.Run> vouchedBy(RunRequest request, RunReport report) {
        Map<TableName, Map<Slice, String>> blocked = new HashMap<>();
        report.blocked()
                .forEach(entry -> blocked.computeIfAbsent(TableName.parse(entry.table()), any -> new HashMap<>())
                        .put(
                                Optional.ofNullable(entry.slice())
                                        .map(Slice::stored)
                                        .orElse(Slice.WHOLE),
                                entry.reason()));
        return Optional.of(new PublishGuard.Run(request.spec().selectors(), blocked))
                .filter(any -> report.succeeded()
                        && request.spec().from().isEmpty()
                        && request.spec().to().isEmpty());
    }

    private static PublishReport of(List<Publication.Step> steps, RunReport rest) {
        List<Sent> all = steps.stream()
                .map(step -> new Sent(
                        step.copy(),
                        step.table().toString(),
                        step.slice().label(),
                        step.rows().isPresent() ? step.rows().getAsLong() : null,
                        step.replaces()))
                .toList();
        return new PublishReport(
                all.stream().filter(sent -> sent.rows != null).toList(),
                all.stream().filter(sent -> sent.rows == null).toList(),
                rest.failed(),
                rest.warnings());
    }
}
