package dev.varve.pipeline.index;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.catalog.LakeCatalog;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.TableFolder;
import dev.varve.project.Definitions;
import dev.varve.project.Model;
import dev.varve.project.ModelReads;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.BuildId;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The lake's index of what has been verified: the graph of one state of the project, with a {@link Proof} for each table that has been found up to date.
 * It is disposable, and one that does not fit the project or this build of Varve is passed over.
 *
 * @param barred the folders in which no landing file is sought
 * @param nodes each after those that it reads
 */
public record TableIndex(ZoneId zone, List<String> barred, Map<TableName, Node> nodes) {
    private static final String KEY = "_varve/cache/index";

    public static final TableIndex EMPTY = new TableIndex(ZoneOffset.UTC, List.of(), Map.of());

    /** @param concernsOthers whether other tables may need its definition although they do not read it */
    public record Node(List<TableName> parents, boolean concernsOthers, Optional<Proof> proof) {}

    /** Returns an index of a whole project, without proofs. */
    public static TableIndex of(Project project) {
        Map<TableName, Node> nodes = new LinkedHashMap<>();
        project.definitions()
                .forEach((name, table) -> nodes.put(
                        name,
                        new Node(
                                project.parents(name),
                                !(table instanceof Model)
                                        || table.reads().rowOrder() == ModelReads.RowOrder.USED
                                        || !table.rules().was().tables().isEmpty(),
                                Optional.empty())));
        return new TableIndex(project.zone(), List.of(project.lake(), project.environments()), nodes);
    }

    public static TableIndex read(Storage lake, Supplier<Definitions> definitions) {
        return lake.read(KEY)
                .flatMap(bytes -> Unpacker.of(bytes, layout(definitions.get())))
                .map(TableIndex::read)
                .orElse(EMPTY);
    }

    private static TableIndex read(Unpacker in) {
        TableIndex index = new TableIndex(ZoneId.of(in.text()), in.texts(), new LinkedHashMap<>());
        Supplier<TableName> name = () -> in.shared(TableName.class, () -> TableName.parse(in.text()));
        for (int left = in.count(); left > 0; left--) {
            index.nodes.put(name.get(), new Node(in.list(name), in.flag(), in.optional(() -> Proof.read(in))));
        }
        return index;
    }

    public void write(Storage lake, Definitions definitions) {
        Packer out = new Packer(layout(definitions)).text(zone.getId()).texts(barred);
        Consumer<TableName> name = table -> out.shared(table, any -> out.text(table.toString()));
        out.list(nodes.entrySet(), node -> {
            name.accept(node.getKey());
            out.list(node.getValue().parents, name)
                    .flag(node.getValue().concernsOthers)
                    .optional(node.getValue().proof, proof -> proof.write(out));
        });
        lake.put(KEY, out.bytes());
    }

    private static String layout(Definitions definitions) {
        return BuildId.OWN + " " + definitions.digest();
    }

    /** Returns whether it has a proof for each table. */
    public boolean isComplete() {
        return !nodes.isEmpty() && nodes.values().stream().allMatch(node -> node.proof.isPresent());
    }

    /** Returns the index with these proofs, and no others. */
    public TableIndex with(Map<TableName, Proof> proofs) {
        Map<TableName, Node> all = new LinkedHashMap<>(nodes);
        all.replaceAll(
                (name, node) -> new Node(node.parents, node.concernsOthers, Optional.ofNullable(proofs.get(name))));
        return new TableIndex(zone, barred, all);
    }

    /** Returns the ids of the proofs of a table's parents, if all of them are among these. */
    public Optional<String> parentsOf(TableName table, Map<TableName, Proof> proofs) {
        List<TableName> parents = requireNonNull(nodes.get(table)).parents;
        return proofs.keySet().containsAll(parents)
                ? Optional.of(parents.stream()
                        .map(parent -> requireNonNull(proofs.get(parent)).id())
                        .collect(joining()))
                : Optional.empty();
    }

    /**
     * Returns the proofs that still hold, which takes one listing for each table and each landing pattern.
     *
     * @param selected tells the sources whose landing files matter
     * @param failing the tables that have failures on record
     */
    public Map<TableName, Proof> holding(
            Storage lake, FileLister lister, LocalDate today, Predicate<TableName> selected, Set<TableName> failing) {
        Map<TableName, Proof> unchanged = new ConcurrentHashMap<>();
        lake.forEach(
                nodes.entrySet().stream()
                        .filter(node -> node.getValue().proof.isPresent() && !failing.contains(node.getKey()))
                        .toList(),
                node -> node.getValue()
                        .proof
                        .filter(proof -> !today.isBefore(proof.since())
                                && isUnchanged(
                                        proof, lake, Optional.of(lister).filter(any -> selected.test(node.getKey()))))
                        .ifPresent(proof -> unchanged.put(node.getKey(), proof)));
        Map<TableName, Proof> holding = new HashMap<>();
        for (TableName table : nodes.keySet()) {
            Proof proof = unchanged.get(table);
            if (proof != null && parentsOf(table, holding).equals(Optional.of(proof.parents()))) {
                holding.put(table, proof);
            }
        }
        return holding;
    }

    private static boolean isUnchanged(Proof proof, Storage lake, Optional<FileLister> lister) {
        try {
            return proof.logs().stream()
                            .allMatch(log -> new TableFolder(lake, LakeCatalog.usualPlace(log.table()))
                                    .markFrom(log.version())
                                    .equals(Optional.of(log.mark())))
                    && lister.map(files ->
                                    Proof.fingerprint(proof.patterns(), files).equals(proof.landing()))
                            .orElse(true);
        } catch (Failure | UserError e) {
            // The table's plan meets it again, and reports it.
            return false;
        }
    }

    /** Returns the models whose files a run need not parse, since neither they nor any of their readers need anything. */
    public Set<TableName> unneeded(Set<TableName> holding) {
        List<TableName> readersFirst = new ArrayList<>(nodes.keySet());
        Collections.reverse(readersFirst);
        Set<TableName> unneeded = new HashSet<>(holding);
        for (TableName table : readersFirst) {
            Node node = requireNonNull(nodes.get(table));
            if (node.concernsOthers || !unneeded.contains(table)) {
                unneeded.remove(table);
                node.parents.forEach(unneeded::remove);
            }
        }
        return unneeded;
    }
}
