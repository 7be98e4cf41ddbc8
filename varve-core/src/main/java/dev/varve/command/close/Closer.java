package dev.varve.command.close;

import dev.varve.command.upkeep.Tagger;
import dev.varve.lake.table.CloseIntent;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Closes or reopens some models, and all that they are built from. */
public final class Closer {
    /**
     * @param tables the stored slices that are now closed, or open again, and were not before
     * @param missing the deliveries that the close has gone ahead without
     * @param pending the slices that were closed before, and still hold a change back
     */
    public record Result(
            Optional<String> tag,
            Map<TableName, List<Slice>> tables,
            Map<TableName, List<Slice>> missing,
            Map<TableName, List<Slice>> pending) {}

    private final WriteSession writer;
    private final Workspace workspace;
    private final Project project;
    private final Slice period;

    public Closer(WriteSession writer, String period) {
        this.writer = writer;
        this.workspace = writer.workspace();
        this.project = workspace.project().requireWhole();
        this.period = project.calendar().parse(period);
        if (this.period.grain() == Grain.HOUR) {
            throw new UserError(
                    "A period is a day, a week, a month, a quarter or a year, and " + period + " is an hour.");
        }
        if (CloseIntent.read(workspace.storage()).isPresent()) {
            throw new Failure(
                    "An earlier close or reopen has yet to reach a table that cannot be read. See varve status, and mend that first.");
        }
    }

    public Result close(List<String> selectors, boolean allowsMissing) {
        ClosedPeriod closed = ClosedPeriod.through(period, project.zone());
        if (closed.end().isAfter(workspace.now())) {
            throw new UserError("%s has not ended yet. It can be closed from %s on.".formatted(period, closed.until()));
        }
        Set<TableName> tables = Selectors.withInputs(project, Set.copyOf(models(selectors)));
        CloseCheck check = new CloseCheck(workspace, tables, closed);
        check.refuseUnsettled(period, allowsMissing);
        if (tables.stream()
                .noneMatch(table ->
                        workspace.catalog().state(table).slices().stream().anyMatch(closed::covers))) {
            throw new UserError("There is nothing to close: no slice of these tables ends by %s. See varve status."
                    .formatted(closed.lastDay()));
        }
        Map<TableState, Optional<ClosedPeriod>> changes = new LinkedHashMap<>();
        check.open().forEach(model -> changes.put(workspace.catalog().state(model.name()), Optional.of(closed)));
        String tag = nextTag();
        return new Result(Optional.of(tag), carryOut(changes, Optional.of(tag)), check.missing(), check.pending());
    }

    /** It counts on from the highest number, so that a deleted tag's name is not given to a later close. */
    private String nextTag() {
        String first = "close-" + period;
        int highest = workspace.tags().all().stream()
                .map(Tags.Tag::name)
                .filter(name -> name.matches(first + "(\\.\\d{1,6})?"))
                .mapToInt(name -> name.equals(first) ? 1 : Integer.parseInt(name.substring(first.length() + 1)))
                .max()
                .orElse(0);
        return highest == 0 ? first : first + "." + (highest + 1);
    }

    private List<TableName> models(List<String> selectors) {
        List<TableName> models = Selectors.select(project, selectors).stream()
                .filter(table -> project.model(table).isPresent())
                .toList();
        if (models.isEmpty()) {
            throw new UserError(
                    "No model is selected. Sources go on loading, so only what is built from them is closed or reopened.");
        }
        return models;
    }

    /** A selector may name an orphan, and none means all, so that a table is never closed for good. */
    public Result reopen(List<String> selectors) {
        Map<Boolean, List<String>> byOrphan = selectors.stream()
                .collect(Collectors.partitioningBy(text -> TableName.tryParse(text)
                        .filter(table -> (project.definition(table).isEmpty() || project.isView(table))
                                && workspace.catalog().snapshot(table).exists())
                        .isPresent()));
        Set<TableName> tables =
                new TreeSet<>(selectors.isEmpty() ? workspace.catalog().tables() : List.of());
        byOrphan.getOrDefault(true, List.of()).forEach(text -> tables.add(TableName.parse(text)));
        List<String> others = byOrphan.getOrDefault(false, List.of());
        if (!others.isEmpty()) {
            tables.addAll(Selectors.withInputs(project, Set.copyOf(models(others))));
        }
        ClosedPeriod rest = ClosedPeriod.before(period, project.zone());
        Map<TableState, Optional<ClosedPeriod>> changes = new LinkedHashMap<>();
        Stream.concat(project.definitions().keySet().stream().filter(tables::contains), tables.stream())
                .distinct()
                .filter(table -> !project.isExternal(table))
                .map(workspace.catalog()::state)
                .filter(table ->
                        table.closed().filter(closed -> !rest.reaches(closed)).isPresent())
                .forEach(table -> changes.put(
                        table,
                        Optional.of(rest)
                                .filter(any ->
                                        table.receipts().keySet().stream().anyMatch(rest::covers))));
        if (changes.isEmpty()) {
            throw new UserError(
                    "There is nothing to reopen: %s is not closed. varve status shows what is.".formatted(period));
        }
        return new Result(Optional.empty(), carryOut(changes, Optional.empty()), Map.of(), Map.of());
    }

    private Map<TableName, List<Slice>> carryOut(
            Map<TableState, Optional<ClosedPeriod>> changes, Optional<String> tag) {
        Map<String, Optional<ClosedPeriod>> byId = new TreeMap<>();
        Map<TableName, List<Slice>> slices = new LinkedHashMap<>();
        changes.forEach((table, closed) -> {
            if (table.exists()) {
                workspace.catalog().snapshot(table.name()).checkWritable();
                byId.put(workspace.catalog().snapshot(table.name()).id(), closed);
                slices.put(
                        table.name(),
                        table.slices().stream()
                                .filter(slice -> table.isClosed(slice)
                                        != table.withClosed(closed).isClosed(slice))
                                .toList());
            }
        });
        slices.values().removeIf(List::isEmpty);
        CloseIntent intent = new CloseIntent(byId, tag);
        intent.write(workspace.storage());
        tag.ifPresent(name -> Tagger.tag(writer, name));
        writer.carryOut(intent);
        return slices;
    }
}
