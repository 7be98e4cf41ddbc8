package dev.varve;

import dev.varve.command.restated.RestatedSlices;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The slices that hold other values than they did at an earlier moment, and the published copies that they outdate. A slice is null for a table without slices. */
public record Restatement(List<RestatedSlice> slices, List<Copy> copies, List<String> warnings) {
    /**
     * The counts are of rows, and are null if vacuum has removed the earlier ones.
     *
     * @param reported whether a tag has named it, or a copy of it has been published
     */
    public record RestatedSlice(
            String table,
            @Nullable String slice,
            @Nullable Long added,
            @Nullable Long removed,
            @Nullable Long changed,
            boolean reported) {}

    /**
     * @param file null for a copy in a warehouse
     * @param replaces whether the next publish would write over it. The file of a slice that is gone stays, and so does one under {@code restate: version}
     */
    public record Copy(
            String target,
            String table,
            @Nullable String slice,
            @Nullable String file,
            boolean replaces) {}

    static Restatement of(RestatedSlices.Result result) {
        return new Restatement(
                result.slices().stream()
                        .map(entry -> new RestatedSlice(
                                entry.table().toString(),
                                entry.slice().label(),
                                entry.counts().map(RestatedSlices.Counts::added).orElse(null),
                                entry.counts()
                                        .map(RestatedSlices.Counts::removed)
                                        .orElse(null),
                                entry.counts()
                                        .map(RestatedSlices.Counts::changed)
                                        .orElse(null),
                                entry.wasReported()))
                        .toList(),
                result.copies().stream()
                        .map(copy -> new Copy(
                                copy.target(),
                                copy.table().toString(),
                                copy.slice().label(),
                                copy.file().orElse(null),
                                copy.isReplaced()))
                        .toList(),
                result.warnings());
    }
}
