package dev.varve;

import dev.varve.publish.Publisher;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a publish did. A slice is null for a table without slices. */
public record PublishReport(
        List<Sent> published, List<Sent> removed, List<RunReport.Failed> failed, List<String> warnings) {
    /**
     * @param copy such as {@code acme.hr.silver_staff}
     * @param rows null for a slice that was removed
     */
    public record Sent(
            String copy,
            String table,
            @Nullable String slice,
            @Nullable Long rows) {}

    static PublishReport of(List<Publisher.Step> steps, RunReport rest) {
        List<Sent> all = steps.stream()
                .map(step -> new Sent(
                        step.copy(),
                        step.table().toString(),
                        step.slice().label(),
                        step.rows().isPresent() ? step.rows().getAsLong() : null))
                .toList();
        return new PublishReport(
                all.stream().filter(sent -> sent.rows != null).toList(),
                all.stream().filter(sent -> sent.rows == null).toList(),
                rest.failed(),
                rest.warnings());
    }
}
