package dev.varve.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.Target;
import dev.varve.storage.Scratch;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Json;
import dev.varve.value.Mistake;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import dev.varve.value.WrittenRows;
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
 * Copies the slices that have changed to a warehouse. A note in the lake says what each copy holds. A slice is struck from it
 * before it is sent and entered afterwards, so a crash can only make the next publish repeat some work.
 */
public final class Publisher {
    private static final int AT_A_TIME = 4;

    /** @param rows none for a slice that was removed */
    public record Step(String copy, TableName table, Slice slice, OptionalLong rows) {}

    private final Workspace workspace;
    private final Scratch scratch;
    private final Journal journal;
    private final Listener listener;
    private final List<Step> steps = new ArrayList<>();

    private Publisher(Workspace workspace, Scratch scratch, Journal journal, Listener listener) {
        this.workspace = workspace;
        this.scratch = scratch;
        this.journal = journal;
        this.listener = listener;
    }

    /**
     * It takes the writers' turn, so that two publishes cannot cross. Failures and warnings go into the journal.
     *
     * @param names none for all targets
     */
    public static List<Step> publish(Workspace workspace, List<String> names, Journal journal, Listener listener) {
        List<Target> all = workspace.project().targets().get();
        List<String> known = all.stream().map(Target::name).toList();
        if (all.isEmpty() || !known.containsAll(names)) {
            throw new Mistake(
                    all.isEmpty()
                            ? "There is nothing under publish in varve.yaml."
                            : "The targets under publish are " + Words.list(known) + ".");
        }
        List<Target> targets = all.stream()
                .filter(target -> names.isEmpty() || names.contains(target.name()))
                .toList();
        return workspace.writing(listener::waiting, journal::warn, scratch -> {
            targets.forEach(
                    target -> target.tables().forEach(table -> workspace.requireStorable(table, target.place())));
            Publisher publisher = new Publisher(workspace, scratch, journal, listener);
            targets.forEach(publisher::publish);
            return publisher.steps;
        });
    }

    /** The copies that hold rows of any of these tables, whether or not the project still names them. */
    static List<String> copiesOf(Collection<TableName> tables, Workspace workspace) {
        return tables.stream()
                .flatMap(table -> Stream.of(table, table.rejects()))
                .flatMap(table ->
                        Json.texts(new Notes(workspace.storage(), Notes.Access.READ).read(note(table)))
                                .keySet()
                                .stream())
                .toList();
    }

    private static String note(TableName table) {
        return "published/" + table;
    }

    private void publish(Target target) {
        Warehouse warehouse = workspace.services().warehouse(target);
        for (TableName table : target.tables()) {
            try {
                new Copy(warehouse, workspace.stored(table)).update();
            } catch (Failure e) {
                journal.add(Journal.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(e));
            }
        }
    }

    /** One table's copy in one warehouse. */
    private final class Copy {
        private final Warehouse warehouse;
        private final TableSnapshot table;
        private final String address;
        private final Notes notes = new Notes(workspace.storage(), Notes.Access.WRITE);
        private final Map<Slice, String> held = new TreeMap<>();
        private String id = "";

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
                    warehouse
                            .loadable(new Relation(Sql.nothing(table.schema()), table.schema()))
                            .schema(),
                    grain,
                    wanted.size(),
                    journal::warn);
            JsonNode noted = notes.read(note(table.name())).path(address);
            if (noted.path("id").asText().equals(id)) {
                Json.texts(noted.path("slices")).forEach((slice, content) -> held.put(Slice.stored(slice), content));
            }
            // Removals come first, and make room under the limit on partitions.
            List<Slice> changed = Stream.concat(
                            held.keySet().stream().filter(slice -> !wanted.containsKey(slice)),
                            wanted.keySet().stream()
                                    .filter(slice -> !Objects.equals(wanted.get(slice), held.get(slice)))
                                    .sorted())
                    .toList();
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
        }

        /** Whether all went through. What fails one slice, such as a quota, would fail the rest, and each failure counts against it. */
        private boolean send(List<Slice> slices, Map<Slice, String> wanted, ExecutorService threads) {
            List<CompletableFuture<OptionalLong>> sent = slices.stream()
                    .map(slice -> CompletableFuture.supplyAsync(() -> send(slice, wanted.containsKey(slice)), threads))
                    .toList();
            int before = steps.size();
            for (int i = 0; i < slices.size(); i++) {
                Slice slice = slices.get(i);
                try {
                    steps.add(new Step(address, table.name(), slice, Run.await(sent.get(i))));
                    held.compute(slice, (key, old) -> wanted.get(slice));
                } catch (Failure e) {
                    journal.add(
                            Journal.Outcome.FAILED,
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
            try (Scratch folder = scratch.folder()) {
                WrittenRows rows = workspace.work(
                        folder, bench -> bench.write(warehouse.loadable(bench.scan(table, table.files(slice)))));
                warehouse.replace(
                        table.name(),
                        slice,
                        Path.of(rows.files().get(0).location().uri()));
                return OptionalLong.of(rows.rows());
            }
        }

        private void save() {
            ObjectNode all = notes.read(note(table.name())) instanceof ObjectNode copies ? copies : Json.object();
            ObjectNode slices = all.putObject(address).put("id", id).putObject("slices");
            held.forEach((slice, content) -> slices.put(slice.toString(), content));
            notes.write(note(table.name()), all);
        }
    }
}
