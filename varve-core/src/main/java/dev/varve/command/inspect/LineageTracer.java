package dev.varve.command.inspect;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.project.Project;
import dev.varve.project.model.Input;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows receipts. Each input is looked at in the version that was read, whatever has happened to it since. */
public final class LineageTracer {

    private final Project project;
    private final PastReads past;
    private final Map<String, List<LineageNode>> inputsByContent = new HashMap<>();

    private final Map<String, ResolvedModel> recalled = new HashMap<>();

    public LineageTracer(Project project, Catalog catalog) {
        this.project = project;
        this.past = new PastReads(catalog, project.zone());
    }

    /** @param slice by default the newest */
    public LineageNode trace(TableSnapshot version, Optional<Slice> slice) {
        TableState table = version.state();
        TableName name = table.name();
        Receipt receipt = table.require(slice);
        return new LineageNode(
                name,
                receipt.slice(),
                receipt.version(),
                false,
                receipt.files().stream().map(LoadedFile::path).distinct().toList(),
                inputs(table, receipt),
                query(table, receipt),
                List.of(),
                false);
    }

    private static Optional<String> query(TableState table, Receipt receipt) {
        return receipt.recipe().map(table.recipes()::get).map(Recipe::text).filter(text -> !text.isEmpty());
    }

    private List<LineageNode> inputs(TableState table, Receipt receipt) {
        String key = table.name() + " " + receipt.slice() + " " + receipt.buildId();
        List<LineageNode> known = inputsByContent.get(key);
        if (known == null) {
            // An scd2 as a whole was made from all that its slices read.
            Stream<Receipt> parts = receipt.slice().isWhole() ? table.receipts().values().stream() : Stream.of(receipt);
            Map<String, LineageNode> distinct = new TreeMap<>();
            for (Receipt part : parts.toList()) {
                for (InputStamp stamp : part.inputs()) {
                    Input input = Input.of(project, stamp.table())
                            .using(recall(table, part).input(stamp.table()).used());
                    Optional<Slice> fallback = input.fallback(stamp, part.slice(), project.zone());
                    for (LineageNode node : read(input, stamp)) {
                        distinct.merge(
                                node.table() + " " + node.slice() + " " + node.version(),
                                node.alsoFallbackFor(
                                        fallback.equals(Optional.of(node.slice())) ? List.of(part.slice()) : List.of()),
                                (first, again) -> first.alsoFallbackFor(again.fallbackFor()));
                    }
                }
                // The slice before is named, and not followed, since its chain goes back to the table's beginning.
                part.previous()
                        .ifPresent(stamp -> stamp.newest()
                                .ifPresent(before -> distinct.put(
                                        table.name() + " " + before,
                                        LineageNode.named(table.name(), before, stamp.newestVersion(), false, false))));
            }
            known = List.copyOf(distinct.values());
            inputsByContent.put(key, known);
        }
        return known;
    }

    private ResolvedModel recall(TableState table, Receipt receipt) {
        return recalled.computeIfAbsent(
                receipt.recipe().orElseThrow(),
                hash -> RecipeCodec.read(
                        table.name(), requireNonNull(table.recipes().get(hash))));
    }

    private List<LineageNode> read(Input input, InputStamp stamp) {
        PastReads.Read read;
        try {
            read = past.find(input, stamp);
        } catch (MissingVersion e) {
            return List.of(LineageNode.named(
                    stamp.table(),
                    stamp.newest().orElse(Slice.WHOLE),
                    stamp.newest().isPresent() ? stamp.newestVersion() : stamp.tableVersion(),
                    stamp.pin().isPresent(),
                    true));
        }
        Window window = stamp.window();
        boolean byTime = input.semantics() == Input.Semantics.EVENTS
                && (window.mode() == Window.Mode.EVENTS || window.mode() == Window.Mode.AS_OF);
        Predicate<LoadedFile> wasRead = file -> !byTime
                || file.eventHours().starts().stream()
                        .anyMatch(hour -> hour.isBefore(window.until())
                                && hour.plus(Duration.ofHours(1)).isAfter(window.from()));
        return read.slices().stream()
                .flatMap(slice -> read.table().state().receipt(slice).stream())
                .map(receipt -> new LineageNode(
                        stamp.table(),
                        receipt.slice(),
                        receipt.version(),
                        stamp.pin().isPresent(),
                        receipt.files().stream()
                                .filter(wasRead)
                                .map(LoadedFile::path)
                                .distinct()
                                .toList(),
                        inputs(read.table().state(), receipt),
                        query(read.table().state(), receipt),
                        List.of(),
                        false))
                .toList();
    }
}
