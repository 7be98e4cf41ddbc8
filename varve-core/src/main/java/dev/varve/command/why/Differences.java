package dev.varve.command.why;

import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All that is found between two trees of receipts: the pairs of versions, and the causes. A set of causes is a {@link BitSet} of their numbers. */
final class Differences {
    private final PastDefinitions definitions;
    private final Map<Cause.Subject, Cause> causes = new LinkedHashMap<>();
    private final List<Cause> numbered = new ArrayList<>();
    private final Map<List<TableVersion>, TableChange> tables = new HashMap<>();
    private final Map<Cause, String> lost = new LinkedHashMap<>();

    Differences(PastDefinitions definitions) {
        this.definitions = definitions;
    }

    Project project() {
        return definitions.today();
    }

    PastDefinitions definitions() {
        return definitions;
    }

    TableChange between(TableVersion before, TableVersion after) {
        return tables.computeIfAbsent(List.of(before, after), any -> new TableChange(this, before, after));
    }

    Cause cause(Cause.Subject subject, Cause.Kind kind, TableName table, Supplier<Instant> run) {
        return causes.computeIfAbsent(subject, any -> {
            numbered.add(new Cause(numbered.size(), subject, kind, table, run));
            return numbered.get(numbered.size() - 1);
        });
    }

    /** Returns what stands for all that has happened to a table's slices whose inputs are gone. Its effect is unexplained. */
    Cause lost(TableName table, MissingVersion why, Supplier<Instant> run) {
        Cause cause = cause(Cause.Subject.of(table, "what is gone"), Cause.Kind.CHANGED, table, run);
        lost.putIfAbsent(cause, Failure.messageOf(why));
        return cause;
    }

    Optional<String> whyLost(Cause cause) {
        return Optional.ofNullable(lost.get(cause));
    }

    List<Cause> inCommitOrder(BitSet set) {
        return set.stream().mapToObj(numbered::get).sorted(Cause.COMMIT_ORDER).toList();
    }

    static BitSet setOf(Collection<Cause> causes) {
        BitSet set = new BitSet();
        causes.forEach(cause -> set.set(cause.number()));
        return set;
    }

    static BitSet union(Stream<BitSet> sets) {
        BitSet all = new BitSet();
        sets.forEach(all::or);
        return all;
    }

    static BitSet common(BitSet one, BitSet other) {
        BitSet common = (BitSet) one.clone();
        common.and(other);
        return common;
    }
}
