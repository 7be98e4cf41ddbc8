package dev.varve.plan;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.Range;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import dev.varve.value.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The warnings that go with a model's plan. */
record Cautions(Blueprint blueprint, List<ModelPlan.Build> builds) {
    private static final int LONG_HISTORY = 10;

    private boolean isOptional(TableName input) {
        return blueprint.model().reads().optional().contains(input);
    }

    /** Why the model has no slices, where that may come as a surprise. */
    Optional<String> ofEmptiness(Optional<TableName> awaited, Optional<Range> range) {
        return awaited.map(table -> "%s waits for %s, which has nothing yet.%s"
                        .formatted(
                                blueprint.name(),
                                table,
                                isOptional(table) ? " To read it as empty, declare its columns." : ""))
                .or(() -> Optional.of(
                                blueprint.name()
                                        + " has no slices, since none of its inputs has any. Name some with --from and --to, or use kind: table.")
                        .filter(text ->
                                range.isEmpty() && blueprint.inputs().stream().noneMatch(Input::isSliced)));
    }

    Optional<String> ofStranded(List<Slice> slices) {
        return slices.isEmpty()
                ? Optional.empty()
                : Optional.of("%s %s is stale, but stays as it is, because keep has dropped some of what it reads."
                        .formatted(blueprint.name(), Slice.fold(slices)));
    }

    /** Of slices from before an input's first delivery. */
    Stream<String> ofEarlyReads() {
        return blueprint.inputs().stream()
                .filter(input -> !input.hasEvents() && !isOptional(input.table()))
                .flatMap(input -> {
                    List<Slice> early = builds.stream()
                            .filter(build -> build.origin().inputs().stream()
                                    .anyMatch(stamp -> stamp.table().equals(input.table())
                                            && stamp.newest().isEmpty()
                                            && stamp.window().mode() == Window.Mode.AS_OF))
                            .map(ModelPlan.Build::slice)
                            .toList();
                    return early.isEmpty()
                            ? Stream.empty()
                            : Stream.of(
                                    "%s %s reads %s as empty, since that begins later. Set start:, or list it under optional:."
                                            .formatted(blueprint.name(), Slice.fold(early), input.table()));
                });
    }

    /** Of one change that rebuilds most of a history. */
    Stream<String> ofLongRebuilds(Map<Slice, Receipt> receipts) {
        long stored = receipts.values().stream()
                .filter(receipt -> !receipt.isDropped())
                .count();
        return builds.stream()
                .filter(build -> receipts.containsKey(build.slice()))
                .collect(groupingBy(ModelPlan.Build::reason, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(reason -> reason.getValue() >= LONG_HISTORY && reason.getValue() * 2 > stored)
                .map(reason ->
                        "%s: %s of its %s are rebuilt because %s. To bound that, set freeze_after, or run with --from."
                                .formatted(
                                        blueprint.name(),
                                        reason.getValue(),
                                        Words.count(stored, "slice"),
                                        reason.getKey()));
    }
}
