package dev.varve.lake.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.PackedOutlines;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.BuildId;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parser for one reading of a project. It asks the engines only about queries that are new since the lake's last writer, or since this process
 * last read the project. Safe for use by several threads.
 */
final class OutlineCache implements SqlParser {
    private static final String KEY = "_varve/cache/outlines";

    private final SqlParser engines;
    private final Supplier<Map<String, QueryOutline.Select>> known;
    private final Map<String, QueryOutline.Select> used = new ConcurrentHashMap<>();
    private volatile Supplier<Set<String>> saved;

    private OutlineCache(
            SqlParser engines, Supplier<Map<String, QueryOutline.Select>> known, Supplier<Set<String>> saved) {
        this.engines = engines;
        this.known = known;
        this.saved = saved;
    }

    /** @param lake empty for one in a bucket, since a project is read without a connection */
    static OutlineCache of(SqlParser engines, Optional<Storage> lake) {
        AtomicReference<@Nullable Map<String, QueryOutline.Select>> read = new AtomicReference<>();
        Supplier<Map<String, QueryOutline.Select>> known = () -> {
            synchronized (read) {
                return requireNonNull(read.updateAndGet(all -> requireNonNullElseGet(all, () -> read(lake))));
            }
        };
        return new OutlineCache(engines, known, () -> known.get().keySet());
    }

    private static Map<String, QueryOutline.Select> read(Optional<Storage> lake) {
        Map<String, QueryOutline.Select> known = new HashMap<>();
        try {
            lake.flatMap(storage -> storage.read(KEY))
                    .flatMap(bytes -> Unpacker.of(bytes, BuildId.OWN))
                    .ifPresent(in -> in.list(() -> Map.entry(in.text(), PackedOutlines.read(in)))
                            .forEach(entry -> known.put(entry.getKey(), entry.getValue())));
        } catch (Failure e) {
            // Whoever needs the lake reports that it cannot be read.
        }
        return known;
    }

    /** Returns the parser for the project's next reading. */
    OutlineCache next() {
        Map<String, QueryOutline.Select> last = used;
        return new OutlineCache(engines, () -> last, saved);
    }

    @Override
    public QueryOutline outline(SqlText query) {
        String key = Digest.of(query.dialect().name(), query.text());
        QueryOutline outline = Objects.requireNonNullElseGet(known.get().get(key), () -> engines.outline(query));
        if (outline instanceof QueryOutline.Select select) {
            used.put(key, select);
        }
        return outline;
    }

    @Override
    public Set<String> builtInFunctions() {
        return engines.builtInFunctions();
    }

    /** Only for the lake's writer. */
    void save(Storage lake) {
        Set<String> keys = used.keySet();
        if (!saved.get().equals(keys)) {
            Packer out = new Packer(BuildId.OWN);
            lake.put(
                    KEY,
                    out.list(used.entrySet(), entry -> PackedOutlines.write(out.text(entry.getKey()), entry.getValue()))
                            .bytes());
            saved = () -> keys;
        }
    }
}
