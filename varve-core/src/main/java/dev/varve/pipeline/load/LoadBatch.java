package dev.varve.pipeline.load;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.landing.FileStillChanging;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.ingest.Delivery;
import dev.varve.pipeline.ingest.DeliveryBatch;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.quality.BatchChecks;
import dev.varve.project.Archives;
import dev.varve.project.Expectation;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Small deliveries of one source, which are written and checked together. Each gets the rows, the rejects and the receipt that it would get alone. */
public record LoadBatch(List<Member> members) {
    public static final int FEWEST = 3;
    public static final int MOST = 128;
    private static final long MOST_BYTES_OF_ONE = 128 << 10;

    /** @param stored the table's rows so far, should a column have to widen */
    public record Member(
            SourcePlan.Load load,
            List<SettledColumn> settled,
            NeighbourNotations neighbours,
            Optional<Receipt.Computed> checked,
            Supplier<Optional<Relation>> stored) {}

    /** Returns whether a delivery is small, and read whole. */
    public static boolean takes(Source source, SourcePlan.Load load) {
        return !source.loadsOnSpark()
                && load.kept().isEmpty()
                && !load.read().isEmpty()
                && load.read().stream().noneMatch(file -> Archives.isArchive(file.path()))
                && load.read().stream().mapToLong(LandedFile::size).sum() <= MOST_BYTES_OF_ONE;
    }

    /** Returns the deliveries that have succeeded. Any other is to be loaded alone, so that a failure belongs to its slice. */
    public Map<Slice, DeliveryLoader.Loaded> load(
            FileLister lister, Source source, Project project, QueryContext context) {
        Function<Member, DeliveryLoader> loaders =
                member -> new DeliveryLoader(project, lister, source, context, member.checked);
        DeliveryLoader first = loaders.apply(members.get(0));
        try {
            Map<Slice, IngestResult> read = new LinkedHashMap<>(read(first));
            read.replaceAll((slice, ingested) -> first.withoutErased(ingested));
            return read.isEmpty() ? Map.of() : assemble(read, loaders);
        } catch (Failure e) {
            return Map.of();
        }
    }

    /** It ends with a delivery that changes the columns, since the later ones must start from those. */
    private Map<Slice, IngestResult> read(DeliveryLoader loader) {
        try (DeliveryBatch batch = new DeliveryBatch(loader.reader())) {
            for (Member member : members) {
                try {
                    Delivery delivery =
                            loader.delivery(member.load, member.settled, Optional.of(member.neighbours), member.stored);
                    if (!loader.lister()
                            .reading(member.load.read(), files -> batch.add(delivery, files))
                            .equals(member.settled)) {
                        break;
                    }
                } catch (Failure | FileStillChanging e) {
                    batch.remove(member.load.slice());
                }
            }
            return batch.write();
        }
    }

    private Map<Slice, DeliveryLoader.Loaded> assemble(
            Map<Slice, IngestResult> read, Function<Member, DeliveryLoader> loaders) {
        List<Member> taken = members.stream()
                .filter(member -> read.containsKey(member.load.slice()))
                .toList();
        List<IngestResult> ingested = List.copyOf(read.values());
        List<ParquetOutput> rows = ingested.stream().map(IngestResult::rows).toList();
        DeliveryLoader first = loaders.apply(taken.get(0));
        Map<Integer, Map<Expectation, Long>> passing =
                new BatchChecks(first.binder(taken.get(0).load.slice())).passing(List.copyOf(read.keySet()), rows);
        Function<String, EventHours> hours =
                first.hours(Optional.of(first.context().scan(ParquetOutput.of(rows))));
        Map<Slice, DeliveryLoader.Loaded> loaded = new LinkedHashMap<>();
        for (int i = 0; i < taken.size(); i++) {
            Member member = taken.get(i);
            Optional<DeliveryLoader.Passed> passed =
                    Optional.ofNullable(passing.get(i)).map(counts -> new DeliveryLoader.Passed(counts, hours));
            try {
                loaded.put(
                        member.load.slice(),
                        loaders.apply(member)
                                .assemble(member.load, Optional.of(ingested.get(i)), UnaryOperator.identity(), passed));
            } catch (Failure e) {
                rows.get(i).discard();
            }
        }
        return loaded;
    }
}
