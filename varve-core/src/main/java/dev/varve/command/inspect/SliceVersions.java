package dev.varve.command.inspect;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Lists the loads or builds of one slice, each with what set it apart from the one before. */
public final class SliceVersions {
    private static final int MOST = 20;

    public record Entry(Receipt receipt, Optional<Instant> committed, String reason) {}

    private SliceVersions() {}

    /** Returns the newest first. */
    public static List<Entry> of(Catalog catalog, TableSnapshot latest, Slice slice) {
        List<Entry> entries = new ArrayList<>();
        Optional<TableSnapshot> table = Optional.of(latest).filter(TableSnapshot::isManaged);
        while (entries.size() < MOST
                && table.flatMap(own -> own.state().stored(slice)).isPresent()) {
            TableState state = table.orElseThrow().state();
            Receipt receipt = state.stored(slice).orElseThrow();
            table = before(catalog, latest.name(), receipt.version());
            entries.add(new Entry(
                    receipt,
                    catalog.folder(latest.name())
                            .entry(receipt.version())
                            .filter(any -> catalog.isInProduction(latest.name(), receipt.version()))
                            .map(LogEntry::timestamp),
                    table.map(earlier -> reason(earlier.state(), state, slice))
                            .orElse("the log before it has been cleared")));
        }
        return entries;
    }

    private static Optional<TableSnapshot> before(Catalog catalog, TableName table, long version) {
        try {
            return Optional.of(catalog.snapshot(table, version - 1));
        } catch (MissingVersion e) {
            return Optional.empty();
        }
    }

    private static String reason(TableState before, TableState after, Slice slice) {
        Receipt now = after.stored(slice).orElseThrow();
        Optional<Receipt> then = before.stored(slice);
        if (then.isEmpty()) {
            return "new";
        }
        Receipt old = then.get();
        List<String> reasons = new ArrayList<>(ofFiles(old, now));
        if (old.origin() instanceof Receipt.Delivered delivered && now.hasOtherSettingsThan(delivered.settings())) {
            reasons.add("its settings changed");
        }
        if (old.recipe().isPresent()
                && now.recipe().isPresent()
                && !old.recipe().equals(now.recipe())) {
            reasons.add(
                    "its %s changed".formatted(Words.list(before.recipeOf(old).differences(after.recipeOf(now)))));
        }
        now.inputs().stream()
                .filter(stamp -> old.input(stamp.table())
                        .filter(earlier -> !earlier.digest().equals(stamp.digest()))
                        .isPresent())
                .forEach(stamp -> reasons.add(stamp.table() + " changed"));
        if (!old.previous().map(InputStamp::digest).equals(now.previous().map(InputStamp::digest))) {
            reasons.add("the slice before changed");
        }
        return (reasons.isEmpty() ? "it was written again" : Words.list(reasons))
                + (old.contentId().equals(now.contentId()) ? "; the rows stayed the same" : "");
    }

    private static List<String> ofFiles(Receipt old, Receipt now) {
        Map<String, String> before = new TreeMap<>();
        old.files().forEach(file -> before.put(file.path(), file.file().hash()));
        List<String> reasons = new ArrayList<>();
        for (LoadedFile file : now.files()) {
            String hash = before.remove(file.path());
            if (!file.file().hash().equals(hash)) {
                reasons.add(file.path() + (hash == null ? " arrived" : " was corrected"));
            }
        }
        before.keySet().forEach(path -> reasons.add(path + " was withdrawn"));
        return reasons.stream().distinct().toList();
    }
}
