package dev.varve.command.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.command.export.RowFiles;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.ExportPattern;
import dev.varve.project.FilePattern;
import dev.varve.project.Project;
import dev.varve.project.PublishTarget;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.FormulaGuard;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/**
 * One table's files in one target. A note in the lake records what each file holds, and after spaces the hash of its bytes and the id of its values. A path is marked as unknown there before it is written, so
 * a crash only makes the next publish repeat some work. No path ever leaves the note, since an erase must be able to list it.
 */
public final class FileExport {
    private static final String UNKNOWN = "";
    private static final String WITHDRAWN = "withdrawn";

    /** The note is saved twice for this many files. */
    private static final int AT_A_TIME = 64;

    private final Publication publication;
    private final Workspace workspace;
    private final ExportPattern pattern;
    private final TableSnapshot table;
    private final Map<String, String> held;
    private final Map<Slice, String> paths = new HashMap<>();
    private final boolean keepsVersions;
    private final boolean raw;
    private final FormulaGuard guard;

    FileExport(Publication publication, PublishTarget.Export target, TableSnapshot table) {
        this.raw = target.raw();
        this.keepsVersions = target.restate() == PublishTarget.Restate.VERSION;
        this.guard = new FormulaGuard(raw);
        this.publication = publication;
        this.workspace = publication.workspace();
        this.pattern = target.files();
        this.table = table;
        this.held = noted(table, workspace);
    }

    /** Refuses a target that gives the slices no file each, or that lies in the lake or among landing files. */
    static void check(PublishTarget.Export target, TableName table, Project project) {
        target.files().check(table, project.grainOf(table), target.place());
        if (whole(project, target.files().of(table))
                .startsWith(whole(project, project.lake()).replaceFirst("/*$", "/"))) {
            throw target.place().error("exported files cannot lie in the lake. Choose another folder.");
        }
        String sample = sample(target, table, project);
        for (TableDefinition other : project.definitions().values()) {
            if (!(other instanceof Source source)) {
                continue;
            }
            FilePattern files = source.landing().files();
            String base = whole(project, files.base()).replaceFirst("/*$", "/");
            if (sample.startsWith(base) && files.matches(files.base() + sample.substring(base.length()))) {
                throw target.place()
                        .error("its files would be taken for deliveries of " + source.name()
                                + ". Choose another path.");
            }
        }
    }

    /** Returns where the file of some slice would lie, in a form that does not depend on how the pattern is spelled. */
    static String sample(PublishTarget.Export target, TableName table, Project project) {
        Grain grain = project.grainOf(table);
        return whole(
                project,
                target.files()
                        .path(
                                table,
                                grain == Grain.WHOLE
                                        ? Slice.WHOLE
                                        : grain.at(LocalDate.of(2001, 1, 1).atStartOfDay())));
    }

    private static String whole(Project project, String location) {
        return location.contains("://")
                ? location
                : project.root().resolve(location).normalize().toString();
    }

    /**
     * Returns the files that were written of these tables, whether or not the project still names their target.
     *
     * @param outdatedOnly whether to leave out those that hold just what a slice holds now
     */
    public static List<String> filesOf(Collection<TableName> tables, Workspace workspace, boolean outdatedOnly) {
        Set<String> files = new TreeSet<>();
        for (TableName name : tables) {
            TableSnapshot table = workspace.catalog().snapshot(name);
            Set<String> current = table.state().receipts().values().stream()
                    .filter(receipt -> outdatedOnly && !receipt.isDropped())
                    .map(receipt -> Publication.contentOf(table, receipt))
                    .collect(toSet());
            noted(table, workspace).forEach((path, content) -> {
                if (!current.contains(rowsIn(content))
                        && (path.contains("://")
                                || Files.exists(workspace.project().root().resolve(path)))) {
                    files.add(path);
                }
            });
        }
        return List.copyOf(files);
    }

    /** Gives for each slice what its file in a target holds, if one has been written. */
    static Function<Slice, Optional<String>> contents(
            PublishTarget.Export target, TableSnapshot table, Workspace workspace) {
        Map<String, String> noted = noted(table, workspace);
        return slice -> Optional.of(slice)
                .filter(own -> own.grain() == workspace.project().grainOf(table.name()))
                .map(own -> noted.get(latest(target, table, own, noted)))
                .map(FileExport::rowsIn);
    }

    /** Gives for each slice the newest file that it has had in a target. */
    static Function<Slice, String> files(PublishTarget.Export target, TableSnapshot table, Workspace workspace) {
        Map<String, String> noted = noted(table, workspace);
        return slice -> latest(target, table, slice, noted);
    }

    /** Under {@code {table}}, a renamed table's slice has the file of its former name until it is published again. */
    private static String latest(
            PublishTarget.Export target, TableSnapshot table, Slice slice, Map<String, String> noted) {
        String first = Stream.concat(Stream.of(table.name()), Rename.formerNames(table).stream())
                .map(name -> target.files().path(name, slice))
                .filter(noted::containsKey)
                .findFirst()
                .orElse(target.files().path(table.name(), slice));
        return target.restate() == PublishTarget.Restate.VERSION
                ? new FileVersions(first, noted::containsKey).latest()
                : first;
    }

    private static String rowsIn(String noted) {
        return noted.replaceFirst("[ /].*", "");
    }

    private static Map<String, String> noted(TableSnapshot table, Workspace workspace) {
        Map<String, String> noted = new TreeMap<>();
        Stream.concat(Rename.formerNames(table).stream(), Stream.of(table.name()))
                .forEach(name -> noted.putAll(Json.texts(workspace.notes().read(note(name)))));
        return noted;
    }

    private static String note(TableName table) {
        return "exported/" + table;
    }

    void publish(Predicate<Slice> sends) {
        Grain grain = workspace.project().grainOf(table.name());
        Map<Slice, String> contents = Publication.contents(table, grain);
        contents.replaceAll((slice, content) -> raw ? content + "/raw" : content);
        List<Slice> changed = contents.keySet().stream()
                .filter(sends)
                .filter(slice -> publication.force() || !noted(slice).get(0).equals(contents.get(slice)))
                .sorted()
                .filter(slice -> publication.admits(table, slice))
                .toList();
        if (!changed.isEmpty() && table.schema().has(SystemColumns.OP.name())) {
            publication
                    .runLog()
                    .warn(
                            table.name()
                                    + " is a change log, and without _op its deletes look like other rows. Publish a model that reads it.");
        }
        if (keepsVersions) {
            changed = changed.stream()
                    .filter(slice -> needsFile(slice, requireNonNull(contents.get(slice))))
                    .toList();
            save();
        }
        publication.listener().planned(table.name(), changed.size());
        for (int at = 0; at < changed.size(); at += AT_A_TIME) {
            if (!write(changed.subList(at, Math.min(changed.size(), at + AT_A_TIME)), contents)) {
                return;
            }
        }
        guard.warning("raw: true on the target, as with --raw")
                .ifPresent(warning -> publication.runLog().warn(table.name() + ": " + warning));
        warnOfWithdrawn(contents.keySet());
    }

    /** Returns whether a slice's newest file will not do, and if so, moves on to a path that is free. One that was built again with the same values needs none. */
    private boolean needsFile(Slice slice, String content) {
        FileVersions versions = new FileVersions(
                pattern.path(table.name(), slice),
                path -> !held.getOrDefault(path, UNKNOWN).isEmpty() || exists(path));
        paths.put(slice, versions.latest());
        List<String> noted = noted(slice);
        boolean isThere = exists(path(slice));
        Optional<String> bytes =
                noted.size() > 1 ? Optional.of(noted.get(1)) : isThere ? Optional.of(hash(slice)) : Optional.empty();
        if (bytes.isEmpty()) {
            return true;
        }
        if (noted.get(0).equals(content)
                || noted.contains(values(slice))
                || bytes.get().equals(render(slice, (written, hash) -> hash))) {
            held.put(path(slice), String.join(" ", content, bytes.get(), values(slice)));
            return publication.force() && !isThere;
        }
        paths.put(slice, versions.next());
        return true;
    }

    private String values(Slice slice) {
        return Digest.of(
                table.schema().data().toString(),
                table.state().receipt(slice).orElseThrow().valuesId());
    }

    private boolean exists(String path) {
        return folder(path).find(FilePattern.nameOf(path)).isPresent();
    }

    /** Returns what a slice's file holds, and the hash of its bytes if that is known. */
    private List<String> noted(Slice slice) {
        return List.of(held.getOrDefault(path(slice), UNKNOWN).split(" ", -1));
    }

    /** Returns whether a file is there that Varve has not written as it is. */
    private boolean isForeign(Slice slice) {
        if (publication.force()
                || (held.containsKey(path(slice)) && noted(slice).size() < 2)
                || !exists(path(slice))) {
            return false;
        }
        return !held.containsKey(path(slice))
                || !hash(slice).equals(noted(slice).get(1));
    }

    /** Writes some slices, and returns whether to go on. One that fails does not stop the others. */
    private boolean write(List<Slice> slices, Map<Slice, String> contents) {
        Set<Slice> foreign = slices.stream().filter(this::isForeign).collect(toSet());
        slices.stream().filter(slice -> !foreign.contains(slice)).forEach(slice -> held.put(path(slice), UNKNOWN));
        save();
        for (Slice slice : slices) {
            if (!publication.listener().wantsToStop()) {
                try {
                    boolean isForeign = foreign.contains(slice);
                    boolean replaces = !isForeign && exists(path(slice));
                    // Only its bytes can tell whether a file that is in the way holds these very rows.
                    long rows = publication.isDryRun() && !isForeign
                            ? publication.rows(table, slice)
                            : write(slice, requireNonNull(contents.get(slice)), isForeign);
                    publication
                            .steps()
                            .add(new Publication.Step(
                                    path(slice), table.name(), slice, OptionalLong.of(rows), replaces));
                } catch (Failure e) {
                    publication.runLog().add(RunLog.Outcome.FAILED, table.name(), slice, Failure.messageOf(e));
                }
                publication.listener().finished(table.name(), slice);
            }
        }
        save();
        return !publication.listener().wantsToStop();
    }

    /** Writes a slice to a scratch file, and hands that on with the hash of its bytes. */
    private <T> T render(Slice slice, BiFunction<RowFiles.Written, String, T> use) {
        try (Scratch scratch = publication.scratch().folder()) {
            RowFiles.Written written = workspace
                    .engines()
                    .work(
                            scratch,
                            context -> RowFiles.write(
                                    context.scan(table, table.files(slice))
                                            .only(column -> !SystemColumns.includes(column)),
                                    pattern.format(),
                                    context,
                                    workspace.zone(),
                                    guard));
            return use.apply(written, hash(written.file().toString(), () -> Files.newInputStream(written.file())));
        }
    }

    private long write(Slice slice, String content, boolean isForeign) {
        return render(slice, (written, hash) -> {
            if (!isForeign) {
                folder(path(slice)).put(name(slice), written.file());
            } else if (!hash.equals(hash(slice))) {
                throw new Failure(path(slice)
                        + (held.containsKey(path(slice))
                                ? " has been edited since Varve wrote it."
                                : " is there already, and Varve has no record of writing it.")
                        + " Move it away, or overwrite it with publish --force.");
            }
            held.put(path(slice), String.join(" ", content, hash, values(slice)));
            return written.rows();
        });
    }

    private String hash(Slice slice) {
        return hash(
                path(slice), () -> Channels.newInputStream(folder(path(slice)).open(name(slice))));
    }

    private static String hash(String path, IOSupplier<InputStream> file) {
        try (InputStream content = file.get()) {
            return Digest.of(content);
        } catch (IOException e) {
            throw Failure.cannot("read " + path, e);
        }
    }

    /** A file whose slice was withdrawn goes stale without a sign, so that is said once. What {@code keep} has dropped is still true. */
    private void warnOfWithdrawn(Set<Slice> stored) {
        Set<String> known = Stream.concat(stored.stream(), table.state().receipts().keySet().stream())
                .filter(slice -> slice.grain() == workspace.project().grainOf(table.name()))
                .map(slice -> pattern.path(table.name(), slice))
                .collect(toSet());
        List<String> withdrawn = held.keySet().stream()
                .filter(path -> Stream.concat(Stream.of(table.name()), Rename.formerNames(table).stream())
                                .anyMatch(name -> pattern.matches(name, path)
                                        || pattern.matches(name, FileVersions.firstOf(path)))
                        && !known.contains(path)
                        && !known.contains(FileVersions.firstOf(path))
                        && !held.getOrDefault(path, "").startsWith(WITHDRAWN))
                .toList();
        if (!withdrawn.isEmpty()) {
            publication
                    .runLog()
                    .warn("%s no longer has the slices, or the name, of these files, which stay as they are: %s."
                            .formatted(table.name(), Words.list(withdrawn)));
            withdrawn.forEach(path -> held.put(path, held.getOrDefault(path, "").replaceFirst("^[^ ]*", WITHDRAWN)));
            save();
        }
    }

    private String path(Slice slice) {
        return paths.computeIfAbsent(slice, any -> {
            String first = pattern.path(table.name(), slice);
            return keepsVersions ? new FileVersions(first, held::containsKey).latest() : first;
        });
    }

    private String name(Slice slice) {
        return FilePattern.nameOf(path(slice));
    }

    private Storage folder(String path) {
        return workspace.services().storage(workspace.project().root(), path.substring(0, path.lastIndexOf('/') + 1));
    }

    private void save() {
        publication.notes().write(note(table.name()), Json.object(held));
    }
}
