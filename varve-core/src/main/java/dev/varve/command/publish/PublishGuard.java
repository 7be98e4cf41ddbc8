package dev.varve.command.publish;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.run.OutdatedSlices;
import dev.varve.project.Selectors;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a slice from going out whose figures the lake has already corrected, or cannot vouch for. */
public final class PublishGuard {
    private final Catalog catalog;
    private final OutdatedSlices unsettled;

    /**
     * A run that has just ended without a failure. Its tables are as good as what it read, whatever has been loaded since.
     *
     * @param blocked what it could not build
     */
    public record Run(List<String> selectors, Map<TableName, Map<Slice, String>> blocked) {}

    PublishGuard(Workspace workspace, Set<TableName> tables, Optional<Run> run) {
        Set<TableName> built = run.map(own -> Selectors.select(workspace.project(), own.selectors))
                .orElse(Set.of());
        OutdatedSlices others = OutdatedSlices.inLake(
                workspace,
                tables.stream().filter(table -> !built.contains(table.owner())).collect(toSet()));
        Map<TableName, Map<Slice, String>> stale = new HashMap<>(others.stale());
        Map<TableName, Map<Slice, String>> blocked = new HashMap<>(others.blocked());
        Stream.of(stale, blocked).forEach(slices -> slices.keySet().removeAll(built));
        run.ifPresent(own -> own.blocked.forEach((table, slices) -> blocked.put(
                table,
                slices.entrySet().stream()
                        .collect(Collectors.toMap(
                                slice -> workspace.project().calendar().own(slice.getKey()), Map.Entry::getValue)))));
        this.catalog = workspace.catalog();
        this.unsettled = new OutdatedSlices(stale, blocked);
    }

    /** Returns why a slice may not be sent, if it may not. */
    Optional<String> why(TableSnapshot table, Slice slice) {
        if (table.state().receipt(slice).filter(Receipt::isPinned).isPresent()
                || catalog.state(table.name().owner()).isClosed(slice)) {
            return Optional.empty();
        }
        return unsettled
                .whyBlocked(table.name(), slice)
                .map(why -> "It is blocked, so it is not published: %s. See varve status."
                        .formatted(why.replaceFirst("\\.$", "")))
                .or(() -> unsettled
                        .whyStale(table.name(), slice)
                        .map(why -> "It is stale, so it is not published: %s. Run first.".formatted(why)));
    }
}
