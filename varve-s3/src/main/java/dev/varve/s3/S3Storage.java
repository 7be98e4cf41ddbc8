package dev.varve.s3;

import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.LockStore;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.BorrowedLocation;
import dev.varve.lake.storage.FileCache;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Requests;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A lake in a bucket, as one command sees it. Once the command has taken the lease, it writes only while it holds it. */
final class S3Storage implements Storage {
    private final Bucket bucket;
    private final String root;
    private final FileCache cache;
    private final Duration term;
    private volatile Optional<LakeLock> lease = Optional.empty();

    S3Storage(Bucket bucket, String root, FileCache cache, Duration term) {
        this.bucket = bucket;
        this.root = root;
        this.cache = cache;
        this.term = term;
    }

    private String object(String key) {
        List<String> names = Stream.of((root + "/" + key).split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (names.contains("..")) {
            throw new Failure(Words.quote(key) + " lies outside the lake at " + bucket.address(root) + ".");
        }
        return String.join("/", names);
    }

    private String prefix(String folder) {
        return object(folder).isEmpty() ? "" : object(folder) + "/";
    }

    @Override
    public List<Entry> list(String folder, String from) {
        String prefix = prefix(folder);
        // A listing starts after a key, so it is given one that comes just before the name.
        String before = from.isEmpty()
                ? null
                : prefix + from.substring(0, from.length() - 1) + (char) (from.charAt(from.length() - 1) - 1);
        return entries(
                folder,
                bucket.list(prefix, request -> request.delimiter("/").startAfter(before)).stream()
                        .flatMap(page -> page.contents().stream())
                        .filter(object -> object.key().compareTo(prefix + from) >= 0));
    }

    private List<Entry> entries(String folder, Stream<S3Object> objects) {
        int skipped = prefix(folder).length();
        return objects.filter(object -> !object.key().endsWith("/"))
                .map(object ->
                        new Entry(folder + "/" + object.key().substring(skipped), object.size(), object.lastModified()))
                .toList();
    }

    @Override
    public List<String> folders(String folder) {
        String prefix = prefix(folder);
        return bucket.list(prefix, request -> request.delimiter("/")).stream()
                .flatMap(page -> page.commonPrefixes().stream())
                .map(common -> common.prefix()
                        .substring(prefix.length(), common.prefix().length() - 1))
                .sorted()
                .toList();
    }

    @Override
    public List<Entry> walk(String folder) {
        return entries(folder, locate(folder).below().stream());
    }

    /** A bucket has no folders but those of its files. */
    @Override
    public void prune(String folder) {}

    @Override
    public Optional<Entry> find(String key) {
        return bucket.head(object(key)).map(object -> new Entry(key, object.contentLength(), object.lastModified()));
    }

    @Override
    public SeekableByteChannel open(String key) throws IOException {
        return new SeekableInMemoryByteChannel(read(key).orElseThrow(() -> new NoSuchFileException(location(key))));
    }

    @Override
    public Optional<byte[]> read(String key) {
        return bucket.get(object(key)).map(object -> object.asByteArrayUnsafe());
    }

    @Override
    public Outcome putIfAbsent(String key, byte[] content) {
        lease.ifPresent(LakeLock::check);
        try {
            return bucket.putIf(object(key), Optional.empty(), content).isPresent() ? Outcome.WRITTEN : Outcome.LOST;
        } catch (Bucket.InDoubt e) {
            return Outcome.UNKNOWN;
        }
    }

    @Override
    public void put(String key, byte[] content) {
        lease.ifPresent(LakeLock::check);
        bucket.put(object(key), RequestBody.fromBytes(content));
    }

    @Override
    public void put(String key, Path file) {
        lease.ifPresent(LakeLock::check);
        new S3Upload(bucket, object(key)).upload(file);
    }

    @Override
    public void moveIn(Map<String, Location> files) {
        lease.ifPresent(LakeLock::check);
        Requests.forEach(files.entrySet(), file -> {
            Location place =
                    file.getValue() instanceof BorrowedLocation borrowed ? borrowed.original() : file.getValue();
            S3Upload upload = new S3Upload(bucket, object(file.getKey()));
            if (place instanceof S3Location staged && staged.bucket().name().equals(bucket.name())) {
                upload.copy(staged.key());
            } else if (file.getValue() instanceof BorrowedLocation) {
                try (Location.LocalCopy copy = place.hold()) {
                    upload.upload(copy.path());
                }
            } else {
                locate(file.getKey()).takeOver(Path.of(file.getValue().uri()));
            }
        });
    }

    @Override
    public S3Location locate(String key) {
        return new S3Location(bucket, object(key), cache);
    }

    @Override
    public void delete(String key) {
        lease.ifPresent(LakeLock::check);
        locate(key).delete(List.of(object(key)));
    }

    /** A table's log goes first, and its newest thousand files in one request. Until then, the latest version can be read. */
    @Override
    public void deleteFolder(String folder) {
        lease.ifPresent(LakeLock::check);
        S3Location all = locate(folder);
        Map<Boolean, List<String>> byLog = all.below().stream()
                .map(S3Object::key)
                .collect(Collectors.partitioningBy(key -> key.startsWith(prefix(folder) + "_delta_log/")));
        Stream.of(true, false).forEach(log -> all.delete(byLog.getOrDefault(log, List.of())));
    }

    /** A bucket cannot rename, so each file is copied, and the log after the data. */
    @Override
    public void moveFolder(String from, String to) {
        Map<String, Long> there =
                walk(to).stream().collect(Collectors.toMap(file -> file.key().substring(to.length()), Entry::size));
        Map<Boolean, List<String>> byLog = walk(from).stream()
                .filter(file -> there.getOrDefault(file.key().substring(from.length()), -1L) != file.size())
                .map(file -> file.key().substring(from.length()))
                .collect(Collectors.partitioningBy(below -> below.startsWith("/_delta_log/")));
        Consumer<String> copy = below -> {
            lease.ifPresent(LakeLock::check);
            new S3Upload(bucket, object(to + below)).copy(object(from + below));
        };
        byLog.getOrDefault(false, List.of()).parallelStream().forEach(copy);
        byLog.getOrDefault(true, List.of()).forEach(copy);
        deleteFolder(from);
    }

    @Override
    public LockStore locks() {
        return new S3Locks(bucket, prefix(""), term);
    }

    @Override
    public Lease lease(Writer.Access access, Waiting waiting) {
        LakeLock lock = LakeLock.acquire(locks(), access, waiting);
        lease = Optional.of(lock);
        return Lease.of(this, lock, key -> Scratch.temporary().sharing(locate(key)));
    }

    @Override
    public String location(String key) {
        return bucket.address(object(key)).toString();
    }
}
