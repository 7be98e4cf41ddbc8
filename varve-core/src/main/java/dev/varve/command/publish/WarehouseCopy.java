package dev.varve.command.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.catalog.Notes;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.PublishTarget;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.spi.Warehouse;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One table's copy in one warehouse. A note in the lake records what the copy holds. A slice is marked as unknown there before it is
 * sent, and recorded afterwards, so a crash only makes the next publish repeat some work.
 */
public final class WarehouseCopy {
    private static final int AT_A_TIME = 4;

    private final Publication publication;

    private final Workspace workspace;
    private final RunLog runLog;
    private final ProgressListener listener;
    private final List<Publication.Step> steps;
    private final Warehouse warehouse;
    private final TableSnapshot table;
    private final Predicate<Slice> sends;
    private final String address;
    private final Notes notes;
    private final Map<Slice, String> held = new TreeMap<>();
    private Set<Slice> sentBefore = Set.of();
    private String id = "";
    private Map<String, String> described = Map.of();

    WarehouseCopy(Publication publication, Warehouse warehouse, TableSnapshot table, Predicate<Slice> sends) {
        this.sends = sends;
        this.publication = publication;
        this.workspace = publication.workspace();
        this.runLog = publication.runLog();
        this.listener = publication.listener();
        this.steps = publication.steps();
        this.warehouse = warehouse;
        this.table = table;
        this.address = warehouse.address(table.name());
        this.notes = publication.notes();
    }

    /** The copies that hold rows of any of these tables, whether or not the project still names them. */
    public static List<String> copiesOf(Collection<TableName> tables, Workspace workspace) {
        return tables.stream()
                .flatMap(table -> Stream.concat(
                        Stream.of(table), Rename.formerNames(workspace.catalog().snapshot(table)).stream()))
                .flatMap(table -> Stream.of(table, table.rejects()))
                .flatMap(table -> Json.texts(workspace.notes().read(note(table))).keySet().stream())
                .toList();
    }

    /** Gives for each slice what a dataset's copy holds, if it has been sent. */
    static Function<Slice, Optional<String>> contents(
            PublishTarget.Dataset target, TableSnapshot table, Workspace workspace) {
        Map<String, String> held = new HashMap<>();
        workspace.notes().read(note(table.name())).properties().stream()
                .filter(copy -> copy.getKey().startsWith(target.project() + "." + target.dataset() + "."))
                .forEach(copy -> held.putAll(Json.texts(copy.getValue().path("slices"))));
        return slice -> Optional.ofNullable(held.get(slice.key()));
    }

    private static String note(TableName table) {
        return "published/" + table;
    }

    void publish() {
        update();
        if (!listener.wantsToStop()
                && !publication.isDryRun()
                && runLog.entries(RunLog.Outcome.FAILED).stream()
                        .noneMatch(entry -> entry.table().equals(table.name()))) {
            removeFormerCopies();
        }
    }

    /** A copy under a table's old name would go stale without a sign, so it goes once the new one is whole. */
    private void removeFormerCopies() {
        for (TableName former : Rename.formerNames(table)) {
            String old = warehouse.address(former);
            if (notes.read(note(former)) instanceof ObjectNode copies
                    && copies.has(old)
                    && !workspace.catalog().snapshot(former).exists()) {
                if (!old.equals(address)) {
                    warehouse.drop(former);
                    runLog.warn("%s is removed, since its table is now published as %s.".formatted(old, address));
                }
                notes.write(note(former), copies.without(old));
            }
        }
    }

    private void update() {
        Grain grain = workspace.project().grainOf(table.name());
        Map<Slice, String> wanted = Publication.contents(table, grain);
        JsonNode noted = notes.read(note(table.name())).path(address);
        id = publication.isDryRun()
                ? noted.path("id").asText()
                : warehouse.prepare(
                        table.name(),
                        warehouse.loadable(Relation.empty(table.schema())).schema(),
                        grain,
                        wanted.size(),
                        runLog::warn);
        if (noted.path("id").asText().equals(id)) {
            Json.texts(noted.path("slices")).forEach((slice, content) -> held.put(Slice.stored(slice), content));
            described = Json.texts(noted.path("described"));
        } else {
            // What the copy still holds is not known, so slices that have gone since are removed from it too.
            Json.texts(noted.path("slices")).keySet().stream()
                    .map(Slice::stored)
                    .filter(slice -> !slice.isWhole() && slice.grain() == grain)
                    .forEach(slice -> held.put(slice, ""));
        }
        // Removals come first. They make room under the limit on partitions, and a slice of a former grain may lie in
        // the partition of a new one.
        List<Slice> gone = held.keySet().stream()
                .filter(slice -> !wanted.containsKey(slice) && sends.test(slice))
                .toList();
        List<Slice> changed = Stream.concat(
                        gone.stream(),
                        wanted.keySet().stream()
                                .filter(slice ->
                                        publication.force() || !Objects.equals(wanted.get(slice), held.get(slice)))
                                .filter(sends)
                                .sorted()
                                .filter(slice -> publication.admits(table, slice)))
                .toList();
        Map<String, String> comments = table.metadata().comments();
        Map<String, String> descriptions = new TreeMap<>(comments);
        described.keySet().forEach(column -> descriptions.putIfAbsent(column, ""));

        sentBefore = Set.copyOf(held.keySet());
        changed.forEach(slice -> held.put(slice, ""));
        save();
        listener.planned(table.name(), changed.size());
        ExecutorService threads = Executors.newFixedThreadPool(AT_A_TIME);
        try {
            int at = 0;
            while (at < changed.size() && !listener.wantsToStop()) {
                int end = Math.min(at < gone.size() ? gone.size() : changed.size(), at + AT_A_TIME);
                if (!send(changed.subList(at, end), wanted, threads)) {
                    return;
                }
                at = end;
            }
        } finally {
            threads.shutdown();
        }
        if (!comments.equals(described) && !publication.isDryRun()) {
            warehouse.describe(table.name(), descriptions);
            described = comments;
            save();
        }
    }

    /**
     * Sends some slices side by side, and returns whether all arrived. The caller stops at a failure: a cause such as a quota would fail
     * the rest too, and each failure counts against the quota.
     */
    private boolean send(List<Slice> slices, Map<Slice, String> wanted, ExecutorService threads) {
        List<CompletableFuture<OptionalLong>> sent = slices.stream()
                .map(slice -> CompletableFuture.supplyAsync(() -> send(slice, wanted.containsKey(slice)), threads))
                .toList();
        int before = steps.size();
        for (int i = 0; i < slices.size(); i++) {
            Slice slice = slices.get(i);
            try {
                steps.add(new Publication.Step(
                        address, table.name(), slice, Futures.await(sent.get(i)), sentBefore.contains(slice)));
                held.compute(slice, (key, old) -> wanted.get(slice));
            } catch (Failure e) {
                runLog.add(
                        RunLog.Outcome.FAILED,
                        table.name(),
                        slice,
                        e.getMessage() + " The next publish goes on from here.");
            }
            listener.finished(table.name(), slice);
        }
        save();
        return steps.size() - before == slices.size();
    }

    private OptionalLong send(Slice slice, boolean stays) {
        if (publication.isDryRun()) {
            return stays ? OptionalLong.of(publication.rows(table, slice)) : OptionalLong.empty();
        }
        if (!stays) {
            warehouse.remove(table.name(), slice);
            return OptionalLong.empty();
        }
        try (Scratch folder = publication.scratch().folder()) {
            ParquetOutput rows = workspace
                    .engines()
                    .work(
                            folder,
                            context -> context.write(warehouse.loadable(context.scan(table, table.files(slice)))));
            warehouse.replace(
                    table.name(), slice, Path.of(rows.files().get(0).location().uri()));
            return OptionalLong.of(rows.rows());
        }
    }

    private void save() {
        ObjectNode all = notes.read(note(table.name())) instanceof ObjectNode copies ? copies : Json.object();
        ObjectNode slices = all.putObject(address)
                .put("id", id)
                .<ObjectNode>set("described", Json.object(described))
                .putObject("slices");
        held.forEach((slice, content) -> slices.put(slice.key(), content));
        notes.write(note(table.name()), all);
    }
}
