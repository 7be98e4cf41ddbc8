package dev.varve.lake.landing;

import dev.varve.lake.storage.BucketAddress;
import dev.varve.lake.storage.FileCache;
import dev.varve.lake.storage.Location;
import dev.varve.shared.text.Digest;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Landing files in an object store, which are read through the cache. */
public final class BucketLandingZone implements LandingZone, AutoCloseable {
    /** What an object store must provide. An item's path is its address, and its ETag names the object's version. */
    public interface Objects {
        /** @param delimiter if given, keys that hold it after the prefix are left out */
        List<Item> list(BucketAddress prefix, Optional<String> delimiter);

        Optional<Item> find(BucketAddress object);

        /** It fails unless the object still has this stamp. */
        void download(BucketAddress object, String etag, Path file);
    }

    private final Objects store;
    private final FileCache cache;
    private final Set<String> copies = ConcurrentHashMap.newKeySet();

    public BucketLandingZone(Objects store, FileCache cache) {
        this.store = store;
        this.cache = cache;
    }

    @Override
    public List<Item> list(Search search) {
        return store
                .list(BucketAddress.of(search.folder()), search.depth() == 1 ? Optional.of("/") : Optional.empty())
                .stream()
                .filter(item -> isVisible(item.path().substring(search.folder().length()), search)
                        && search.wantsPath().test(item.path()))
                .toList();
    }

    /** A key that ends with a slash only marks a folder. */
    private static boolean isVisible(String below, Search search) {
        List<String> names = List.of(below.split("/", -1));
        return !names.get(names.size() - 1).matches("\\.{0,2}")
                && names.subList(0, names.size() - 1).stream().allMatch(search.entersFolder());
    }

    @Override
    public Optional<Item> find(String path) {
        return store.find(BucketAddress.of(path));
    }

    @Override
    public Location.LocalCopy hold(Item item) {
        String id = Digest.of(item.path(), item.etag());
        copies.add(id);
        return cache.hold(
                id,
                item.path().substring(item.path().lastIndexOf('/') + 1),
                file -> store.download(BucketAddress.of(item.path()), item.etag(), file));
    }

    /** Evicts the copies of landing files. They are no longer needed once loaded, and could keep values that an erase must remove. */
    @Override
    public void close() {
        copies.forEach(cache::evict);
    }
}
