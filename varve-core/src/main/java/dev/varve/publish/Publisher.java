package dev.varve.publish;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.Notes;
import dev.varve.catalog.Workspace;
import dev.varve.catalog.WriteSession;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.error.UserError;
import dev.varve.parquet.ParquetOutput;
import dev.varve.project.PublishTarget;
import dev.varve.receipt.Receipt;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunLog;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.spi.Warehouse;
import dev.varve.sql.Relation;
import dev.varve.storage.Scratch;
import dev.varve.table.Rename;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.text.Json;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Copies the changed slices to a warehouse. A note in the lake records what each copy holds. A slice is marked as unknown there before it is
 * sent, and recorded afterwards, so a crash only makes the next publish repeat some work.
 */
public final class Publisher {
    private static final int AT_A_TIME = 4;

    /** @param rows none for a slice that was removed */
    public record Step(String copy, TableName table, Slice slice, OptionalLong rows) {}

    private final Workspace workspace;
    private final WriteSession writer;
    private final RunLog runLog;
    private final ProgressListener listener;
    private final List<Step> steps = new ArrayList<>();

    private Publisher(WriteSession writer, RunLog runLog, ProgressListener listener) {
        this.workspace = writer.workspace();
        this.writer = writer;
        this.runLog = runLog;
        this.listener = listener;
    }

    /**
     * Publishes under the lake's lock, so that two publishes cannot overlap. Failures and warnings go into the log.
     *
     * @param names none for all targets
     */
    public static List<Step> publish(
            Lakehouse lakehouse, List<String> names, RunLog runLog, ProgressListener listener) {
        List<PublishTarget> all = lakehouse.project().targets().get();
        List<String> known = all.stream().map(PublishTarget::name).toList();
        if (all.isEmpty() || !known.containsAll(names)) {
            throw new UserError(
                    all.isEmpty()
                            ? "There is nothing under publish in varve.yaml."
                            : "The targets under publish are " + Words.list(known) + ".");
        }
        List<PublishTarget> targets = all.stream()
                .filter(target -> names.isEmpty() || names.contains(target.name()))
                .toList();
        return lakehouse.write(listener::waiting, writer -> {
            targets.forEach(target -> target.tables()
                    .forEach(table -> writer.workspace()
                            .requireStorable(lakehouse.project().renamed(table), target.place())));
            Publisher publisher = new Publisher(writer, runLog, listener);
            targets.forEach(publisher::publish);
            return publisher.steps;
        });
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

    private static String note(TableName table) {
        return "published/" + table;
    }

    private void publish(PublishTarget target) {
        Warehouse warehouse = workspace.services().warehouse(target);
        for (TableName table : target.tables().stream()
                .map(workspace.project()::renamed)
                .distinct()
                .toList()) {
            try {
                new Copy(warehouse, workspace.stored(table)).update();
                if (!listener.wantsToStop()
                        && runLog.entries(RunLog.Outcome.FAILED).stream()
                                .noneMatch(entry -> entry.table().equals(table))) {
                    removeFormerCopies(warehouse, table);
                }
            } catch (Failure e) {
                runLog.add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(e));
            }
        }
    }

    /** A copy under a table's old name would go stale without a sign, so it goes once the new one is whole. */
    private void removeFormerCopies(Warehouse warehouse, TableName table) {
        for (TableName former : Rename.formerNames(workspace.catalog().snapshot(table))) {
            String address = warehouse.address(former);
            if (writer.notes().read(note(former)) instanceof ObjectNode copies
                    && copies.has(address)
                    && !workspace.catalog().snapshot(former).exists()) {
                if (!address.equals(warehouse.address(table))) {
                    warehouse.drop(former);
                    runLog.warn("%s is removed, since its table is now published as %s."
                            .formatted(address, warehouse.address(table)));
                }
                writer.notes().write(note(former), copies.without(address));
            }
        }
    }

    /** One table's copy in one warehouse. */
    private final class Copy {
        private final Warehouse warehouse;
        private final TableSnapshot table;
        private final String address;
        private final Notes notes = writer.notes();
        private final Map<Slice, String> held = new TreeMap<>();
        private String id = "";
        private Map<String, String> described = Map.of();

        Copy(Warehouse warehouse, TableSnapshot table) {
            this.warehouse = warehouse;
            this.table = table;
            this.address = warehouse.address(table.name());
        }

        void update() {
            Grain grain = workspace.project().grainOf(table.name());
            Map<Slice, String> wanted = table.state().receipts().values().stream()
                    .filter(receipt -> !receipt.isDropped() && receipt.slice().grain() == grain)
                    .collect(toMap(
                            Receipt::slice, receipt -> Digest.of(table.state().generation(), receipt.contentId())));
            if ((table.isManaged() && table.schema().has(SystemColumns.SLICE) == (grain == Grain.WHOLE))
                    || (wanted.isEmpty() && !table.files().isEmpty())) {
                throw new Failure("It is not stored as its definition now says. Run first.");
            }
            id = warehouse.prepare(
                    table.name(),
                    warehouse.loadable(Relation.empty(table.schema())).schema(),
                    grain,
                    wanted.size(),
                    runLog::warn);
            JsonNode noted = notes.read(note(table.name())).path(address);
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
            // Removals come first, and make room under the limit on partitions.
            List<Slice> changed = Stream.concat(
                            held.keySet().stream().filter(slice -> !wanted.containsKey(slice)),
                            wanted.keySet().stream()
                                    .filter(slice -> !Objects.equals(wanted.get(slice), held.get(slice)))
                                    .sorted())
                    .toList();
            Map<String, String> comments = table.metadata().comments();
            Map<String, String> descriptions = new TreeMap<>(comments);
            described.keySet().forEach(column -> descriptions.putIfAbsent(column, ""));

            changed.forEach(slice -> held.put(slice, ""));
            save();
            listener.planned(table.name(), changed.size());
            ExecutorService threads = Executors.newFixedThreadPool(AT_A_TIME);
            try {
                for (int at = 0; at < changed.size() && !listener.wantsToStop(); at += AT_A_TIME) {
                    if (!send(changed.subList(at, Math.min(changed.size(), at + AT_A_TIME)), wanted, threads)) {
                        return;
                    }
                }
            } finally {
                threads.shutdown();
            }
            if (!comments.equals(described)) {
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
                    steps.add(new Step(address, table.name(), slice, Futures.await(sent.get(i))));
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
            if (!stays) {
                warehouse.remove(table.name(), slice);
                return OptionalLong.empty();
            }
            try (Scratch folder = writer.scratch().folder()) {
                ParquetOutput rows = workspace.work(
                        folder, context -> context.write(warehouse.loadable(context.scan(table, table.files(slice)))));
                warehouse.replace(
                        table.name(),
                        slice,
                        Path.of(rows.files().get(0).location().uri()));
                return OptionalLong.of(rows.rows());
            }
        }

        private void save() {
            ObjectNode all = notes.read(note(table.name())) instanceof ObjectNode copies ? copies : Json.object();
            ObjectNode slices = all.putObject(address)
                    .put("id", id)
                    .<ObjectNode>set("described", Json.object(described))
                    .putObject("slices");
            held.forEach((slice, content) -> slices.put(slice.toString(), content));
            notes.write(note(table.name()), all);
        }
    }
}
