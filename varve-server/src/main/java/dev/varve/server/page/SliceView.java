package dev.varve.server.page;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Lineage;
import dev.varve.ProjectInfo;
import dev.varve.SliceInfo;
import dev.varve.Status;
import dev.varve.server.HttpError;
import dev.varve.server.RunBody;
import dev.varve.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One slice: how it stands, and what it was made from.
 *
 * @param problems the failures that it has, or that its inputs have
 * @param before the stored slice to compare it with
 */
public record SliceView(
        TableView table,
        Slice slice,
        SliceState state,
        List<Problem> problems,
        Optional<SliceInfo> receipt,
        Optional<Slice> before) {
    /** Slices of one table that failed for the same reason. */
    public record Problem(String table, List<Slice> slices, String message) {

        static Stream<Problem> of(Status.Table table) {
            Map<String, List<Slice>> byMessage = new LinkedHashMap<>();
            table.failed()
                    .forEach(failure -> byMessage
                            .computeIfAbsent(failure.message(), message -> new ArrayList<>())
                            .add(TableView.sliceOf(failure.slice())));
            return byMessage.entrySet().stream()
                    .map(same -> new Problem(table.table(), same.getValue(), same.getKey()));
        }

        public String where() {
            return slices.get(0).isWhole() ? table : table + " " + Slice.fold(slices);
        }
    }

    static SliceView of(TableView table, Slice slice, List<Status.Table> all, ProjectInfo project) {
        SliceState state = table.slices().get(slice);
        if (state == null) {
            throw HttpError.notFound(table.name() + " has no slice " + slice + ".");
        }
        List<String> upstream = state == SliceState.BLOCKED ? project.select(List.of("+" + table.name())) : List.of();
        List<Problem> problems = Stream.concat(
                        Problem.of(table.status()).filter(problem -> problem.slices.contains(slice)),
                        all.stream()
                                .filter(other -> upstream.contains(other.table())
                                        && !other.table().equals(table.status().table()))
                                .flatMap(Problem::of))
                .toList();
        Optional<SliceInfo> receipt = Optional.ofNullable(table.stored().get(slice));
        return new SliceView(
                table,
                slice,
                state,
                problems,
                receipt,
                table.storedSlices().stream()
                        .filter(other -> receipt.isPresent() && other.compareTo(slice) < 0)
                        .max(Comparator.naturalOrder()));
    }

    public Optional<String> query() {
        return receipt.map(SliceInfo::query);
    }

    /**
     * Returns the run behind the Rebuild button. A stale slice is run with its inputs, and a stale delivery with its readers. Any other slice
     * is forced, alone.
     */
    RunBody rebuild(ProjectInfo project) {
        boolean source = project.isSource(table.status().table());
        RunBody body = RunBody.selecting(List.of(
                !state.needsWork() ? table.name().toString() : source ? table.name() + "+" : "+" + table.name()));
        ((ObjectNode) body.json())
                .put("force", !state.needsWork())
                .put("slice", source && state.needsWork() ? null : slice.label());
        return body;
    }

    /** Returns the newest few slices of each input. */
    public static List<Lineage> few(List<Lineage> inputs) {
        return inputs.stream()
                .collect(groupingBy(Lineage::table, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(same -> same.stream().skip(Math.max(0, same.size() - 3)))
                .toList();
    }
}
