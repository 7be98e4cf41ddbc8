package dev.varve.lake.cluster;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.Scan;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The scans of a {@link SplitSession}. In its SQL, each is a placeholder, which the machine that runs a statement fills in. */
record Scans(String mark, List<Entry> entries) {
    /** @param inParts whether each task may get only some of the files */
    record Entry(Scan scan, boolean numbered, boolean inParts) {
        Schema columns() {
            return numbered
                    ? scan.schema().plus(List.of(EngineSession.FILE_NUMBER, EngineSession.ROW_NUMBER))
                    : scan.schema();
        }

        String select(EngineSession session) {
            return (numbered ? session.scanNumbered(scan) : session.scan(scan)).select();
        }

        Entry withFiles(List<Scan.File> files) {
            return new Entry(scan.withFiles(files), numbered, inParts);
        }
    }

    /** The mark is random, so that no user's text can hold it. */
    Scans() {
        this("varve_" + Digest.randomId() + "_", new ArrayList<>());
    }

    Relation add(Entry entry) {
        if (entry.scan.files().isEmpty()) {
            return Relation.empty(entry.columns());
        }
        entries.add(entry);
        return new Relation("FROM " + mark + (entries.size() - 1), entry.columns());
    }

    /** Returns the numbers of the scans that some SQL has. */
    IntStream in(String sql) {
        return placeholders(mark, sql)
                .results()
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .distinct();
    }

    String fill(String sql, Function<Entry, String> select) {
        return fill(mark, sql, number -> select.apply(entries.get(number)));
    }

    static String fill(String mark, String sql, IntFunction<String> select) {
        return placeholders(mark, sql)
                .replaceAll(found -> Matcher.quoteReplacement(select.apply(Integer.parseInt(found.group(1)))));
    }

    private static Matcher placeholders(String mark, String sql) {
        return Pattern.compile("FROM " + Pattern.quote(mark) + "(\\d+)").matcher(sql);
    }
}
