package dev.varve.storage;

import dev.varve.value.Digest;
import dev.varve.value.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Landing files in an object store, which are read through the cache. */
public final class BucketInbox implements Inbox, AutoCloseable {
    /** What a store must do for that. An item's path is its address, and its stamp names the object's version. */
    public interface Objects {
        /** @param delimiter if given, keys that hold it after the prefix are left out */
        List<Item> list(Address prefix, Optional<String> delimiter);

        Optional<Item> find(Address object);

        /** It fails unless the object still has this stamp. */
        void download(Address object, String stamp, Path file);
    }

    private final Objects store;
    private final FileCache cache;
    private final Set<String> copies = ConcurrentHashMap.newKeySet();

    public BucketInbox(Objects store, FileCache cache) {
        this.store = store;
        this.cache = cache;
    }

    @Override
    public List<Item> list(Search search) {
        return store.list(Address.of(search.folder()), Optional.of("/").filter(slash -> search.depth() == 1)).stream()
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
        return store.find(Address.of(path));
    }

    @Override
    public Location.Held hold(Item item) {
        String id = Digest.of(item.path(), item.stamp());
        copies.add(id);
        return cache.hold(
                id,
                item.path().substring(item.path().lastIndexOf('/') + 1),
                file -> store.download(Address.of(item.path()), item.stamp(), file));
    }

    /** A landing file is fetched to be hashed and then loaded. After that, its copy would only keep what an erase must remove. */
    @Override
    public void close() {
        copies.forEach(cache::evict);
    }
}
