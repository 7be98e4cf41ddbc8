package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.kernel.KernelLog;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** One table's folder: its log, and the files beside it. */
public final class TableFolder {
    static final String LOG = "_delta_log";

    private static final Pattern NUMBERED = Pattern.compile(".*/(\\d{20})\\.([^/]*)");

    /** As to other Delta tools, a name that begins with . or _ is hidden, unless it is a partition's or holds changes. */
    private static final Pattern DATA =
            Pattern.compile("(([^._/][^/]*|_change_data|_[^/]*=[^/]*)/)*[^._/][^/]*\\.parquet");

    private final Storage storage;
    private final String folder;

    private final Optional<Mount> mount;

    /** Another folder, which holds the files whose paths begin with the prefix. */
    private record Mount(String prefix, TableFolder folder) {}

    public TableFolder(Storage storage, String folder) {
        this(storage, folder, Optional.empty());
    }

    private TableFolder(Storage storage, String folder, Optional<Mount> mount) {
        this.mount = mount;
        this.storage = storage;
        this.folder = folder;
    }

    /** Returns this folder, in which the paths that begin with a prefix lead into another. */
    public TableFolder mounting(String prefix, TableFolder other) {
        return new TableFolder(storage, folder, Optional.of(new Mount(prefix, other)));
    }

    private TableFolder holderOf(String below) {
        return mount.filter(other -> below.startsWith(other.prefix))
                .map(Mount::folder)
                .orElse(this);
    }

    private Optional<Storage.Entry> find(String below) {
        TableFolder holder = holderOf(below);
        return holder.storage.find(holder.key(below));
    }

    Storage storage() {
        return storage;
    }

    KernelLog kernel() {
        return new KernelLog(storage, folder);
    }

    LogReader reader() {
        return new LogReader(storage, this);
    }

    /** Returns the newest version, or -1 if there is none from the given one on. */
    public long latestFrom(long version) {
        return latestOf(storage.list(key(LOG), padded(version)));
    }

    private static String padded(long version) {
        return StringUtils.leftPad(Long.toString(version), 20, '0');
    }

    private static long latestOf(List<Storage.Entry> files) {
        return files.stream()
                .map(entry -> NUMBERED.matcher(entry.key()))
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .max()
                .orElse(-1);
    }

    String key(String below) {
        return folder + "/" + below;
    }

    String entryKey(long version) {
        return key(LOG + "/" + padded(version) + ".json");
    }

    public boolean hasLog() {
        return storage.find(key(LOG + "/_last_checkpoint")).isPresent() || latestFrom(0) >= 0;
    }

    public String location() {
        return storage.location(folder);
    }

    private List<Storage.Entry> logFiles() {
        return storage.list(key(LOG), "");
    }

    /** A text that changes with each commit. The log is not read. */
    public String fingerprint() {
        return Digest.of(logFiles().toString());
    }

    /** Returns a text that tells this version from the same one of a table that was made again, unless it is not the latest. That takes one listing. */
    public Optional<String> markFrom(long version) {
        List<Storage.Entry> files = storage.list(key(LOG), padded(Math.max(0, version)));
        StringBuilder mark = new StringBuilder();
        for (Storage.Entry file : files) {
            mark.append(file.key())
                    .append(' ')
                    .append(file.size())
                    .append(' ')
                    .append(ChronoUnit.MICROS.between(Instant.EPOCH, file.modified()));
        }
        return latestOf(files) == version ? Optional.of(mark.toString()) : Optional.empty();
    }

    /** The versions whose log entries are still there, in order. */
    public NavigableSet<Long> versions() {
        return numbered("json");
    }

    private NavigableSet<Long> numbered(String ending) {
        return logFiles().stream()
                .map(entry -> NUMBERED.matcher(entry.key()))
                .filter(name -> name.matches() && name.group(2).matches(ending))
                .map(name -> Long.valueOf(name.group(1)))
                .collect(toCollection(TreeSet::new));
    }

    public Optional<LogEntry> entry(long version) {
        return storage.find(entryKey(version))
                .flatMap(file -> storage.read(file.key()).map(bytes -> LogEntry.read(version, file.modified(), bytes)));
    }

    /** Returns the log's entries, newest first. Each is read only when it is reached. */
    public Stream<LogEntry> history() {
        return versions().descendingSet().stream().flatMap(version -> entry(version).stream());
    }

    public boolean has(DataFile file) {
        return hasFile(file.key());
    }

    public boolean hasFile(String below) {
        return find(below).isPresent();
    }

    /** Returns whether the file is there, at the size that the log gives. */
    public boolean isWhole(DataFile file) {
        return find(file.key()).filter(entry -> entry.size() == file.size()).isPresent();
    }

    /** Every Parquet file outside the log, whether a version names it or not, with its path below the table's folder as its key. */
    public List<Storage.Entry> dataFiles() {
        return storage.walk(folder).stream()
                .map(entry ->
                        new Storage.Entry(entry.key().substring(folder.length() + 1), entry.size(), entry.modified()))
                .filter(entry -> DATA.matcher(entry.key()).matches())
                .toList();
    }

    /** The size of every file in the folder, by its path below it. */
    Map<String, Long> sizes() {
        Map<String, Long> sizes =
                new HashMap<>(mount.map(other -> other.folder.sizes()).orElse(Map.of()));
        storage.walk(folder).forEach(entry -> sizes.put(entry.key().substring(folder.length() + 1), entry.size()));
        return sizes;
    }

    public Location locate(String below) {
        TableFolder holder = holderOf(below);
        return holder.storage.locate(holder.key(below));
    }

    public URI uri() {
        return storage.locate(folder).uri();
    }

    /** Deletes data files, the folders that this leaves empty, and the drafts of log entries that a crash left. Only for the lake's writer. */
    public void delete(Collection<Storage.Entry> files) {
        files.forEach(file -> storage.delete(key(file.key())));
        Stream.concat(logFiles().stream(), storage.list(folder, "").stream())
                .filter(entry -> entry.key().matches(".*/\\.[0-9a-f]+\\.tmp"))
                .forEach(entry -> storage.delete(entry.key()));
        storage.prune(folder);
    }

    /** The log's files that are not needed to read any of these versions, or any from {@code oldest} on. Newest first, so that the versions which a crash leaves can still be read. */
    public List<Storage.Entry> spareLog(long oldest, Set<Long> alsoNeeded) {
        NavigableSet<Long> checkpoints = numbered("checkpoint.*");
        UnaryOperator<Long> start = version -> requireNonNullElse(checkpoints.floor(version), 0L);
        return logFiles().stream()
                .filter(entry -> {
                    Matcher name = NUMBERED.matcher(entry.key());
                    long version = name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
                    return version < start.apply(oldest)
                            && alsoNeeded.stream()
                                    .noneMatch(needed -> start.apply(needed) <= version && version <= needed);
                })
                .sorted(Comparator.comparing(Storage.Entry::key).reversed())
                .toList();
    }

    public void deleteLog(Collection<Storage.Entry> entries) {
        entries.forEach(entry -> storage.delete(entry.key()));
    }

    /**
     * Writes a checkpoint that holds the table as it is, and no trace of removed files. Kernel would keep those, so it is
     * shown a log in which the table has no past.
     */
    public void writeCleanCheckpoint(TableSnapshot table, Scratch scratch) {
        reader().writeCache(table);
        TableFolder fresh = new TableFolder(new LocalStorage(scratch.newFile("lake")), "table");
        fresh.storage.put(fresh.entryKey(0), CommitFile.whole(table));
        fresh.kernel().checkpoint(0);
        Function<Long, String> name = version -> LOG + "/" + padded(version) + ".checkpoint.parquet";
        storage.put(
                key(name.apply(table.version())),
                fresh.storage.read(fresh.key(name.apply(0L))).orElseThrow());
        ObjectNode pointer = (ObjectNode) Json.parse(new String(
                fresh.storage.read(fresh.key(LOG + "/_last_checkpoint")).orElseThrow(), UTF_8));
        storage.put(
                key(LOG + "/_last_checkpoint"),
                pointer.retain("size")
                        .put("version", table.version())
                        .toString()
                        .getBytes(UTF_8));
    }
}
