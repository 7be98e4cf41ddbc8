package dev.varve.run;

import dev.varve.maintain.Reshape;
import dev.varve.project.Definition;
import dev.varve.table.CommitConflict;
import dev.varve.value.Failure;
import dev.varve.value.Slice;
import dev.varve.value.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Finished slices that await their commit. A backfill puts many into one, and a crash loses no more than that. */
final class Batch {
    private static final int MOST_SLICES = 64;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final Run run;
    private final Definition definition;
    private final BiConsumer<List<Product>, List<Slice>> committer;
    private final List<Product> products = new ArrayList<>();
    private final List<Slice> drops;
    private Instant opened = Instant.now();

    /** @param committer commits products, and removes slices, at once */
    Batch(Run run, Definition definition, Collection<Slice> drops, BiConsumer<List<Product>, List<Slice>> committer) {
        this.run = run;
        this.definition = definition;
        this.drops = new ArrayList<>(drops);
        this.committer = committer;
    }

    void add(Product product) {
        products.add(product);
    }

    List<Product> products() {
        return List.copyOf(products);
    }

    /** A changed type waits for the stored slices that are still to come, since casting them would be wasted, and might fail. */
    boolean isDue(Stream<Slice> toCome) {
        if (products.isEmpty()
                || (products.size() < MOST_SLICES && Instant.now().isBefore(opened.plus(LONGEST_WAIT)))) {
            return false;
        }
        TableState stored = run.workspace().lake().snapshot(definition.name()).state();
        return Reshape.keepsFiles(stored.schema(), Product.columns(products))
                || toCome.noneMatch(stored.receipts()::containsKey);
    }

    /** Whether it was committed. If not, its slices have failed. */
    boolean commit() {
        try {
            committer.accept(List.copyOf(products), List.copyOf(drops));
            products.forEach(product -> run.journal().tally(definition.name(), product.slice(), product.unmet()));
            drops.clear();
            return true;
        } catch (CommitConflict e) {
            throw e;
        } catch (Failure e) {
            (products.isEmpty() ? Stream.of(Slice.WHOLE) : products.stream().map(Product::slice))
                    .forEach(slice -> run.fail(definition, slice, e));
            return false;
        } finally {
            products.forEach(Product::discard);
            products.clear();
            opened = Instant.now();
        }
    }
}
