package dev.varve.pipeline.index;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.landing.FileLister;
import dev.varve.project.FilePattern;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.time.LocalDate;
import java.util.List;

/**
 * All that a plan with nothing to do has looked at. Plans are pure, so while none of that changes, the table needs nothing.
 *
 * @param id what the proofs of the table's readers rest on
 * @param logs of the table, of its rejects, and of the free tables that it reads
 * @param patterns of its landing files
 * @param landing the fingerprint of those files
 * @param parents the ids of its parents' proofs
 * @param since the date of the run. No later date changes the plan
 * @param warnings those that each run repeats
 */
public record Proof(
        String id,
        List<Log> logs,
        List<String> patterns,
        String landing,
        String parents,
        LocalDate since,
        List<String> warnings) {

    /** @param mark see {@link TableFolder#markFrom} */
    public record Log(TableName table, long version, String mark) {}

    public Proof restingOn(String others) {
        return new Proof(
                Digest.of(logs.stream().map(Log::mark).collect(joining(" ")), others),
                logs,
                patterns,
                landing,
                others,
                since,
                warnings);
    }

    void write(Packer out) {
        out.text(id)
                .list(
                        logs,
                        log -> out.text(log.table.toString())
                                .number(log.version)
                                .text(log.mark))
                .texts(patterns)
                .text(landing)
                .text(parents)
                .number(since.toEpochDay())
                .texts(warnings);
    }

    static Proof read(Unpacker in) {
        return new Proof(
                in.text(),
                in.list(() -> new Log(TableName.parse(in.text()), in.number(), in.text())),
                in.texts(),
                in.text(),
                in.text(),
                LocalDate.ofEpochDay(in.number()),
                in.texts());
    }

    public static String fingerprint(List<String> patterns, FileLister lister) {
        return patterns.stream()
                .map(FilePattern::parse)
                .map(lister::wideFingerprint)
                .collect(joining());
    }
}
