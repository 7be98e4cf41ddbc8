package dev.varve.server.page;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Lineage;
import dev.varve.inspect.Standing;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.server.Refusal;
import dev.varve.server.RunBody;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One slice: how it stands, and what it was made from.
 *
 * @param obstacles the failures that it has, or that its inputs have
 * @param before the stored slice to compare it with
 */
public record SliceView(
        TableView table,
        Slice slice,
        State state,
        List<Problem> obstacles,
        Optional<Receipt> receipt,
        Optional<String> query,
        Optional<Slice> before) {
    /** Slices of one table that failed for the same reason. */
    public record Problem(TableName table, List<Slice> slices, String message) {
        static Stream<Problem> of(Standing table) {
            return table.failed().entrySet().stream()
                    .collect(groupingBy(
                            Map.Entry::getValue,
                            LinkedHashMap::new,
                            Collectors.mapping(Map.Entry::getKey, Collectors.toList())))
                    .entrySet()
                    .stream()
                    .map(same -> new Problem(table.table(), same.getValue(), same.getKey()));
        }

        public String where() {
            return slices.get(0).isWhole() ? table.toString() : table + " " + Slice.fold(slices);
        }
    }

    static SliceView of(TableView table, Slice slice, List<Standing> all, Project project) {
        State state = Optional.ofNullable(table.slices().get(slice))
                .orElseThrow(() -> Refusal.notFound(table.name() + " has no slice " + slice + "."));
        Set<TableName> upstream =
                state == State.BLOCKED ? Selectors.select(project, List.of("+" + table.name())) : Set.of();
        List<Problem> obstacles = Stream.concat(
                        Problem.of(table.standing()).filter(problem -> problem.slices.contains(slice)),
                        all.stream()
                                .filter(other -> upstream.contains(other.table())
                                        && !other.table().equals(table.name()))
                                .flatMap(Problem::of))
                .toList();
        Optional<Receipt> receipt = table.stored().receipt(slice).filter(found -> !found.isDropped());
        Optional<String> query = receipt.flatMap(found -> found.origin() instanceof Receipt.Computed computed
                        ? Optional.ofNullable(table.stored().recipes().get(computed.recipe()))
                        : Optional.empty())
                .map(recipe -> recipe.parts().getOrDefault("query", "").strip());
        return new SliceView(
                table,
                slice,
                state,
                obstacles,
                receipt,
                query,
                table.standing().slices().stream()
                        .filter(other -> receipt.isPresent() && other.compareTo(slice) < 0)
                        .max(Comparator.naturalOrder()));
    }

    /** A slice that needs work takes its inputs with it, and a delivery its readers. Any other is forced, alone. */
    RunBody rebuild(Project project) {
        boolean source = project.definitions().get(table.name()) instanceof Source;
        RunBody body = RunBody.selecting(List.of(
                !state.needsWork() ? table.name().toString() : source ? table.name() + "+" : "+" + table.name()));
        ((ObjectNode) body.json())
                .put("force", !state.needsWork())
                .put("slice", source && state.needsWork() ? null : slice.label());
        return body;
    }

    /** Of an input's many slices, the newest few. */
    public static List<Lineage> few(List<Lineage> inputs) {
        return inputs.stream()
                .collect(groupingBy(Lineage::table, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(same -> same.stream().skip(Math.max(0, same.size() - 3)))
                .toList();
    }
}
