package dev.varve.pipeline.load;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.landing.FileStillChanging;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.time.EventHours;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the hours that a failed delivery of events touches, so that it blocks no others. */
record FailedHours(RunContext run, Source source, FileLister lister, SourceSchema schema) {

    /** Returns those of its files and of the rows that it would replace, or empty if the time of any row cannot be read. */
    Optional<EventHours> of(SourcePlan.Load load) {
        if (source.eventTime().isEmpty()
                || !schema.buildsOnStored()
                || !schema.hasColumns()
                || run.listener().wantsToStop()) {
            return Optional.empty();
        }
        SourceSchema.Basis basis = schema.basisFor(load);
        Source lenient = source.forEventTimes(
                basis.columns().stream().map(SettledColumn::name).toList());
        List<SettledColumn> time = basis.columns().stream()
                .filter(column -> column.name().equals(source.eventTime().orElseThrow()))
                .toList();
        Stream<Instant> replaced = schema.table().state().receipt(load.slice()).stream()
                .flatMap(receipt -> receipt.files().stream())
                .filter(file -> !load.kept().contains(file))
                .flatMap(file -> file.eventHours().starts().stream());
        try {
            List<Instant> held = run.work(source, context -> {
                DeliveryLoader loader = new DeliveryLoader(run.project(), lister, lenient, context, Optional.empty());
                ParquetOutput rows = loader.readLanded(
                                new SourcePlan.Load(load.slice(), load.read(), List.of(), ""),
                                time,
                                basis.neighbours(),
                                Optional::empty)
                        .rows();
                Function<String, EventHours> hours = loader.hours(Optional.of(context.scan(rows)));
                rows.discard();
                return load.read().stream()
                        .flatMap(file -> hours.apply(file.path()).starts().stream())
                        .toList();
            });
            return Optional.of(new EventHours(
                            Stream.concat(held.stream(), replaced).toList()))
                    .filter(any -> !held.isEmpty());
        } catch (Failure | FileStillChanging e) {
            return Optional.empty();
        }
    }
}
