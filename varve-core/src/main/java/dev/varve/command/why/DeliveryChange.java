package dev.varve.command.why;

import dev.varve.project.Source;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One slice of a source. Its stored rows name their file, so each file's rows can be swapped without the landing file. */
final class DeliveryChange implements SliceChange {
    private final TableChange table;
    private final Slice slice;
    private final Optional<Receipt> then;
    private final Optional<Receipt> now;
    private final Map<String, List<LoadedFile>> filesThen;
    private final Map<String, List<LoadedFile>> filesNow;
    private final Map<String, Cause> byPath = new TreeMap<>();

    /** Gives the files that have stayed the rows which they have now. */
    private final Optional<Cause> rereading;

    /** @throws MissingVersion if a side's rows are gone */
    DeliveryChange(TableChange table, Slice slice) {
        this.table = table;
        this.slice = slice;
        this.then = table.before().state().stored(slice);
        this.now = table.after().state().stored(slice);
        then.ifPresent(any -> table.before().files(slice));
        now.ifPresent(any -> table.after().files(slice));
        this.filesThen = byPath(then);
        this.filesNow = byPath(now);
        List<String> changed = paths().filter(this::differs).toList();
        if (isReplaced()) {
            Cause replacement = ofFile(filesNow.keySet().iterator().next(), Cause.Kind.CORRECTED, changed);
            changed.forEach(path -> byPath.put(path, replacement));
        } else {
            changed.forEach(path -> byPath.put(path, ofFile(path, kindOf(path), List.of(path))));
        }
        List<String> stayed = paths().filter(path -> !byPath.containsKey(path)).toList();
        boolean isEdited =
                !settingsIn(table.before()).equals(settingsIn(table.after())) && then.isPresent() && now.isPresent();
        if (isEdited) {
            // The rows of the new file under the old settings were perhaps never stored.
            byPath.values().forEach(cause -> cause.companions().add("the settings of " + source()));
        }
        this.rereading = changed.isEmpty() || (isEdited && !stayed.isEmpty())
                ? Optional.of(ofRereading(isEdited))
                : Optional.empty();
        rereading.ifPresent(cause -> cause.add(rowsOf(stayed)));
    }

    private TableName source() {
        return table.name().owner();
    }

    private static Map<String, List<LoadedFile>> byPath(Optional<Receipt> receipt) {
        return receipt.stream()
                .flatMap(own -> own.files().stream())
                .collect(Collectors.groupingBy(LoadedFile::path, TreeMap::new, Collectors.toList()));
    }

    private Stream<String> paths() {
        return Stream.concat(filesThen.keySet().stream(), filesNow.keySet().stream())
                .distinct();
    }

    /** A feed's batches have no hash, and share a path. */
    private static List<Object> content(@Nullable List<LoadedFile> files) {
        return Stream.ofNullable(files)
                .flatMap(List::stream)
                .<Object>map(file -> file.file().hash().isEmpty()
                        ? file.rows() + file.rejected()
                        : file.file().hash())
                .toList();
    }

    private boolean differs(String path) {
        return !content(filesThen.get(path)).equals(content(filesNow.get(path)));
    }

    /** An export that takes another's place under a new name is a correction. No state with both, or with neither, has ever been. */
    private boolean isReplaced() {
        return then.isPresent()
                && now.isPresent()
                && !filesNow.isEmpty()
                && Collections.disjoint(filesThen.keySet(), filesNow.keySet())
                && table.differences()
                        .project()
                        .source(source())
                        .filter(Source::deliversEverything)
                        .isPresent();
    }

    private Cause.Kind kindOf(String path) {
        List<LoadedFile> files = filesNow.get(path);
        if (files == null) {
            return Cause.Kind.WITHDRAWN;
        }
        return !filesThen.containsKey(path) || files.get(0).file().hash().isEmpty()
                ? Cause.Kind.ARRIVED
                : Cause.Kind.CORRECTED;
    }

    private Cause ofFile(String path, Cause.Kind kind, List<String> swapped) {
        boolean isAlone = filesThen.size() <= 1
                && filesNow.size() <= 1
                && settingsIn(table.before()).equals(settingsIn(table.after()));
        Supplier<Instant> run = isAlone || now.isEmpty()
                ? table.runOf(slice)
                : table.runThatBrought(
                        now.get().version(),
                        version -> content(byPath(version.state().stored(slice)).get(path))
                                .equals(content(filesNow.get(path))));
        boolean isDropped =
                table.after().state().receipt(slice).filter(Receipt::isDropped).isPresent();
        Cause cause = table.differences()
                .cause(
                        new Cause.Subject(Optional.of(source()), slice, path, isDropped ? "the expiry" : ""),
                        kind,
                        source(),
                        run);
        cause.add(rowsOf(swapped));
        return cause;
    }

    private Optional<String> settingsIn(TableVersion version) {
        return settingsOf(version.state().stored(slice));
    }

    private static Optional<String> settingsOf(Optional<Receipt> receipt) {
        return receipt.map(Receipt::origin)
                .filter(Receipt.Delivered.class::isInstance)
                .map(origin -> (Receipt.Delivered) origin)
                .map(origin -> origin.settings()
                        + origin.checked().map(Receipt.Computed::recipe).orElse(""));
    }

    /** Without an edit, the same files give other rows where a check reads another table, or where a later delivery has shown how dates are written. */
    private Cause ofRereading(boolean isEdited) {
        if (!isEdited) {
            return table.differences()
                    .cause(Cause.Subject.of(source(), "a new load"), Cause.Kind.CHANGED, source(), table.runOf(slice));
        }
        return table.differences()
                .cause(
                        Cause.Subject.of(source(), ""),
                        Cause.Kind.EDITED,
                        source(),
                        table.runThatBrought(
                                now.orElseThrow().version(),
                                version -> settingsOf(version.state().stored(slice))
                                        .equals(settingsOf(now))));
    }

    private Cause.ChangedRows rowsOf(List<String> paths) {
        return new Cause.ChangedRows(
                table,
                rowsIn(table.before(), filesThen, paths::contains),
                rowsIn(table.after(), filesNow, paths::contains));
    }

    private List<Part> rowsIn(TableVersion version, Map<String, List<LoadedFile>> files, Predicate<String> counts) {
        List<String> paths = files.keySet().stream().filter(counts).toList();
        return paths.isEmpty()
                ? List.of()
                : List.of(
                        new Part.Stored(version, slice, Optional.of(paths).filter(some -> some.size() < files.size())));
    }

    @Override
    public BitSet causes() {
        return Differences.setOf(
                Stream.concat(byPath.values().stream(), rereading.stream()).toList());
    }

    /** Tells the files that have their later rows. Those that have stayed follow the last of the others, since a repeated key may be set aside in any of them. */
    private Predicate<String> later(BitSet applied) {
        boolean rest = rereading
                .map(cause -> cause.isIn(applied))
                .orElseGet(() -> byPath.values().stream().allMatch(cause -> cause.isIn(applied)));
        return path -> Optional.ofNullable(byPath.get(path))
                .map(cause -> cause.isIn(applied))
                .orElse(rest);
    }

    @Override
    public Optional<Receipt> receipt(BitSet applied) {
        Predicate<String> later = later(applied);
        List<LoadedFile> files = paths().flatMap(
                        path -> (later.test(path) ? filesNow : filesThen).getOrDefault(path, List.of()).stream())
                .toList();
        return now.or(() -> then)
                .filter(any -> !files.isEmpty())
                .map(receipt -> receipt.withOrigin(new Receipt.Delivered("", files)));
    }

    @Override
    public List<Part> rows(BitSet applied) {
        Predicate<String> later = later(applied);
        return Stream.concat(
                        rowsIn(table.before(), filesThen, later.negate()).stream(),
                        rowsIn(table.after(), filesNow, later).stream())
                .toList();
    }
}
