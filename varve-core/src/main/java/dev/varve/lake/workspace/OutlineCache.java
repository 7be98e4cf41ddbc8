package dev.varve.lake.workspace;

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

/**
 * The parser for one reading of a project. It asks the engines only about queries that are new since the lake's last writer, or since this process
 * last read the project. Safe for use by several threads.
 */
final class OutlineCache implements SqlParser {
    private static final String KEY = "_varve/cache/outlines";

    private final SqlParser engines;
    private final Map<String, QueryOutline.Select> known;
    private final Map<String, QueryOutline.Select> used = new ConcurrentHashMap<>();
    private volatile Set<String> saved;

    private OutlineCache(SqlParser engines, Map<String, QueryOutline.Select> known, Set<String> saved) {
        this.engines = engines;
        this.known = known;
        this.saved = saved;
    }

    /** @param lake empty for one in a bucket, since a project is read without a connection */
    static OutlineCache of(SqlParser engines, Optional<Storage> lake) {
        Map<String, QueryOutline.Select> known = new HashMap<>();
        try {
            lake.flatMap(storage -> storage.read(KEY))
                    .flatMap(bytes -> Unpacker.of(bytes, BuildId.OWN))
                    .ifPresent(in -> in.list(() -> Map.entry(in.text(), PackedOutlines.read(in)))
                            .forEach(entry -> known.put(entry.getKey(), entry.getValue())));
        } catch (Failure e) {
            // Whoever needs the lake reports that it cannot be read.
        }
        return new OutlineCache(engines, known, known.keySet());
    }

    /** Returns the parser for the project's next reading. */
    OutlineCache next() {
        return new OutlineCache(engines, used, saved);
    }

    @Override
    public QueryOutline outline(SqlText query) {
        String key = Digest.of(query.dialect().name(), query.text());
        QueryOutline outline = Objects.requireNonNullElseGet(known.get(key), () -> engines.outline(query));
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
        if (!saved.equals(used.keySet())) {
            Packer out = new Packer(BuildId.OWN);
            lake.put(
                    KEY,
                    out.list(used.entrySet(), entry -> PackedOutlines.write(out.text(entry.getKey()), entry.getValue()))
                            .bytes());
            saved = used.keySet();
        }
    }
}
