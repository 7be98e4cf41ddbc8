package dev.varve.s3;

import dev.varve.project.FilePattern;
import dev.varve.storage.Inbox;
import dev.varve.value.Digest;
import dev.varve.value.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Landing files in buckets. An ETag stands for a file's time stamps. */
final class S3Inbox implements Inbox, AutoCloseable {
    private final Function<String, Bucket> buckets;
    private final FileCache cache;
    private final Set<String> copies = ConcurrentHashMap.newKeySet();

    S3Inbox(Function<String, Bucket> buckets, FileCache cache) {
        this.buckets = buckets;
        this.cache = cache;
    }

    @Override
    public List<Item> list(Search search) {
        Address folder = Address.of(search.folder());
        Bucket bucket = buckets.apply(folder.bucket());
        return bucket.list(folder.key(), request -> request.delimiter(search.depth() == 1 ? "/" : null)).stream()
                .flatMap(page -> page.contents().stream())
                .filter(object -> isVisible(object.key().substring(folder.key().length()), search))
                .map(object -> new Item(bucket.address(object.key()).toString(), object.size(), object.eTag()))
                .filter(item -> search.wantsPath().test(item.path()))
                .toList();
    }

    /** A key that ends with a slash only marks a folder. */
    private static boolean isVisible(String below, Search search) {
        List<String> names = List.of(below.split("/", -1));
        return !FilePattern.nameOf(below).isEmpty()
                && names.subList(0, names.size() - 1).stream().allMatch(search.entersFolder());
    }

    @Override
    public Optional<Item> find(String path) {
        Address address = Address.of(path);
        return buckets.apply(address.bucket())
                .head(address.key())
                .map(object -> new Item(path, object.contentLength(), object.eTag()));
    }

    @Override
    public Location.Held hold(Item item) {
        Address address = Address.of(item.path());
        Bucket bucket = buckets.apply(address.bucket());
        String id = Digest.of(bucket.endpoint(), item.path(), item.stamp());
        copies.add(id);
        return cache.hold(
                id,
                FilePattern.nameOf(item.path()),
                file -> bucket.download(address.key(), Optional.of(item.stamp()), file));
    }

    /** A landing file is fetched to be hashed and then loaded. After that, its copy would only keep what an erase must remove. */
    @Override
    public void close() {
        copies.forEach(cache::evict);
    }
}
