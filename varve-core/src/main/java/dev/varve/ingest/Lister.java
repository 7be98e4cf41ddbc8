package dev.varve.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.FilePattern;
import dev.varve.project.Intake;
import dev.varve.project.Landing;
import dev.varve.project.Source;
import dev.varve.value.Digest;
import dev.varve.value.DmsFiles;
import dev.varve.value.Failure;
import dev.varve.value.LandedFile;
import dev.varve.value.Listing;
import dev.varve.value.LoadedFile;
import dev.varve.value.Slice;
import dev.varve.value.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Lists and hashes a source's files. */
public final class Lister {
    private static final Pattern NEVER_READ = Pattern.compile("(?is)\\..*|~\\$.*|.*\\.(tmp|part)|_SUCCESS");

    private final Path root;
    private final Optional<Path> lake;

    /** @param lake a folder that is never searched, however wide a pattern is */
    public Lister(Path root, Optional<Path> lake) {
        this.root = root;
        this.lake = lake.map(folder -> folder.toAbsolutePath().normalize());
    }

    /** @param hashed files whose hash need not be worked out again if their size and time stamps are the same */
    public Listing list(Source source, TableState loaded, Collection<LandedFile> hashed, LocalDate today) {
        Landing landing = source.landing();
        List<String> warnings = new ArrayList<>();
        List<String> markers = landing.ready().map(this::matches).orElse(List.of());
        Predicate<Slice> ready =
                landing.ready().map(pattern -> readiness(pattern, markers)).orElse(slice -> true);
        Map<String, Optional<Slice>> dates = new TreeMap<>();
        List<String> paths = matches(landing.files()).stream()
                .filter(path -> !isNeverRead(Path.of(path))
                        && !landing.excludes(path)
                        && landing.ready()
                                .filter(pattern -> pattern.matches(path))
                                .isEmpty())
                .toList();
        for (String path : paths) {
            Optional<Slice> date = landing.files()
                    .date(path)
                    .or(() -> source.is(Intake.Format.DMS) ? DmsFiles.date(path) : Optional.empty());
            if (date.isEmpty() && landing.files().grain().isPresent()) {
                warnings.add("%s is not read, since the calendar has no such date. Rename it, or add it to exclude."
                        .formatted(path));
            } else if (ready.test(date.orElse(Slice.of(today)))) {
                dates.put(path, date);
            }
        }
        if (paths.isEmpty() && loaded.receipts().isEmpty()) {
            warnings.add("%s: no file matches %s.".formatted(source.name(), landing.files()));
        }
        Map<String, LandedFile> known = new HashMap<>();
        hashed.forEach(file -> known.put(file.path() + " " + file.size() + " " + file.stamp(), file));
        List<Listing.Arrival> arrivals = dates.keySet().stream().toList().parallelStream()
                .map(path -> new Listing.Arrival(landed(path, known), requireNonNull(dates.get(path))))
                .toList();
        Set<String> strays = loaded.receipts().values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(LoadedFile::path)
                .filter(path -> !landing.files().matches(path) && Files.exists(root.resolve(path)))
                .collect(toSet());
        return new Listing(arrivals, strays, warnings);
    }

    private static Predicate<Slice> readiness(FilePattern pattern, List<String> markers) {
        Set<Slice> dates =
                markers.stream().flatMap(path -> pattern.date(path).stream()).collect(toSet());
        return slice -> pattern.grain()
                .map(grain -> dates.contains(grain.at(slice.first())))
                .orElse(!markers.isEmpty());
    }

    /** A file that cannot be read gets no hash, so that its own delivery fails with the reason, and no other. */
    public LandedFile landed(String path, Map<String, LandedFile> known) {
        LandedFile now = stamped(path);
        LandedFile before = known.get(path + " " + now.size() + " " + now.stamp());
        if (before != null) {
            return before;
        }
        try (InputStream content = Files.newInputStream(root.resolve(path))) {
            return new LandedFile(path, now.size(), now.stamp(), Digest.of(content));
        } catch (IOException e) {
            return now;
        }
    }

    /** A text that changes when any file of the pattern does. No file is read. */
    public String fingerprint(FilePattern pattern) {
        return Digest.of(matches(pattern).stream()
                .filter(path -> !isNeverRead(Path.of(path)))
                .map(path -> stamped(path).toString())
                .toArray(String[]::new));
    }

    /** Whether the file is as it was when it was listed. */
    public boolean isUnchanged(LandedFile file) {
        LandedFile now = stamped(file.path());
        return now.size() == file.size() && now.stamp().equals(file.stamp());
    }

    public Path locate(LandedFile file) {
        return root.resolve(file.path());
    }

    /** The inode's change time is part of the stamp, because {@code cp -p} keeps the other. */
    private LandedFile stamped(String path) {
        Path file = root.resolve(path);
        try {
            boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
            Map<String, Object> facts =
                    Files.readAttributes(file, unix ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime");
            return new LandedFile(
                    path,
                    (Long) requireNonNull(facts.get("size")),
                    facts.get("lastModifiedTime") + "/" + facts.getOrDefault("ctime", ""),
                    "");
        } catch (IOException e) {
            return new LandedFile(path, -1, "", "");
        }
    }

    /** The paths that match, as the pattern spells them, in order. */
    public List<String> matches(FilePattern pattern) {
        Path base = root.resolve(pattern.base());
        List<String> found = new ArrayList<>();
        try {
            Files.walkFileTree(base, Set.of(FileVisitOption.FOLLOW_LINKS), pattern.depth(), new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    boolean hidden = !folder.equals(base)
                            && (isNeverRead(folder)
                                    || lake.equals(
                                            Optional.of(folder.toAbsolutePath().normalize())));
                    return hidden ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    String path = pattern.base()
                            + base.relativize(file)
                                    .toString()
                                    .replace(file.getFileSystem().getSeparator(), "/");
                    if (attributes.isRegularFile() && pattern.matches(path)) {
                        found.add(path);
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
                    if (cause instanceof NoSuchFileException
                            || cause instanceof FileSystemLoopException
                            || isNeverRead(file)) {
                        return FileVisitResult.CONTINUE;
                    }
                    throw cause;
                }
            });
        } catch (IOException e) {
            throw Failure.cannot("list " + pattern, e);
        }
        return found.stream().sorted().toList();
    }

    public static boolean isNeverRead(Path file) {
        return NEVER_READ.matcher(String.valueOf(file.getFileName())).matches();
    }
}
