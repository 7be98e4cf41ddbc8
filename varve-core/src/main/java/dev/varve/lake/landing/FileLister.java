package dev.varve.lake.landing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.storage.LocalCopies;
import dev.varve.lake.storage.Location;
import dev.varve.project.FilePattern;
import dev.varve.project.LandingSettings;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists and hashes a source's files. */
public final class FileLister {
    private static final Pattern NEVER_READ = Pattern.compile("(?is)\\..*|~\\$.*|.*\\.(tmp|part)|_SUCCESS");
    private final Function<String, LandingZone> landingZones;
    private final Optional<Function<List<LandingZone.Item>, List<LandedFile>>> hasher;

    /** @param landingZones gives the one that a path or a pattern lies in */
    public FileLister(Function<String, LandingZone> landingZones) {
        this(landingZones, Optional.empty());
    }

    private FileLister(
            Function<String, LandingZone> landingZones,
            Optional<Function<List<LandingZone.Item>, List<LandedFile>>> hasher) {
        this.landingZones = landingZones;
        this.hasher = hasher;
    }

    /** Returns a lister that reads no file to hash it. The function gives each item as {@link #hashed} would, in order. */
    public FileLister hashingBy(Function<List<LandingZone.Item>, List<LandedFile>> elsewhere) {
        return new FileLister(landingZones, Optional.of(elsewhere));
    }

    /** @param lake a folder that is never searched */
    public static FileLister onDisk(Path root, Optional<Path> lake) {
        return new FileLister(
                path -> new LocalLandingZone(root, lake.map(Set::of).orElse(Set.of())));
    }

    /** @param hashed files whose hash need not be worked out again if their size and time stamps are the same
     * @param claimed tells the paths that another source reads
     */
    public Listing list(
            Source source,
            TableState loaded,
            Collection<LandedFile> hashed,
            LocalDate today,
            Predicate<String> claimed) {
        LandingSettings landing = source.landing();
        List<String> warnings = new ArrayList<>();
        List<String> markers = landing.ready().map(this::matches).orElse(List.of());
        BiPredicate<String, Slice> ready = landing.ready()
                .map(pattern -> readiness(pattern, markers, landing.files()))
                .orElse((path, slice) -> true);
        Map<LandingZone.Item, Optional<Slice>> dates = new LinkedHashMap<>();
        List<LandingZone.Item> matches = matchesWarningOfNearMisses(source, claimed, warnings);
        List<String> unready = new ArrayList<>();
        List<LandingZone.Item> items = matches.stream()
                .filter(item -> !landing.excludes(item.path())
                        && landing.ready()
                                .filter(pattern -> pattern.matches(item.path()))
                                .isEmpty())
                .toList();
        for (LandingZone.Item item : items) {
            String path = item.path();
            Optional<Slice> date =
                    landing.files().date(path).or(() -> source.changeLogFormat().dateOf(path));
            if (date.isEmpty() && landing.files().grain().isPresent()) {
                warnings.add("%s is not read, since the calendar has no such date. Rename it, or add it to exclude."
                        .formatted(path));
            } else if (ready.test(path, date.orElse(Slice.of(today)))) {
                dates.put(item, date);
            } else {
                unready.add(path);
            }
        }
        if (items.isEmpty()) {
            explainNoMatch(source, loaded, matches).ifPresent(warnings::add);
        }
        if (markers.isEmpty()
                && !unready.isEmpty()
                && !locations(loaded).collect(toSet()).containsAll(unready)) {
            warnings.add("%s: its files wait for %s, and there is no such file for any date."
                    .formatted(source.name(), landing.ready().orElseThrow()));
        }
        Map<LandingZone.Item, LandedFile> known = new HashMap<>();
        hashed.forEach(file -> known.put(item(file), file.knownAs(file.location())));
        hashed(dates.keySet().stream().filter(item -> !known.containsKey(item)).toList())
                .forEach(file -> known.put(item(file), file));
        List<Listing.Arrival> arrivals = dates.entrySet().stream()
                .map(dated -> new Listing.Arrival(requireNonNull(known.get(dated.getKey())), dated.getValue()))
                .toList();
        Set<String> listed = items.stream().map(LandingZone.Item::path).collect(toSet());
        Set<String> strays = locations(loaded)
                .filter(path -> !listed.contains(path) && !landing.files().matches(path) && exists(path))
                .collect(toSet());
        return new Listing(
                arrivals,
                strays,
                matches.stream()
                        .map(LandingZone.Item::path)
                        .filter(path -> !listed.contains(path))
                        .collect(toSet()),
                Set.copyOf(unready),
                items.isEmpty(),
                warnings);
    }

    private List<LandingZone.Item> matchesWarningOfNearMisses(
            Source source, Predicate<String> claimed, List<String> warnings) {
        LandingSettings landing = source.landing();
        Map<Boolean, List<LandingZone.Item>> found = items(landing.files(), landing.files()::resembles)
                .filter(item -> !isNeverRead(item.path()))
                .collect(partitioningBy(item -> landing.files().matches(item.path())));
        List<String> missed = requireNonNull(found.get(false)).stream()
                .map(LandingZone.Item::path)
                .filter(path -> !landing.excludes(path) && !claimed.test(path))
                .toList();
        if (!missed.isEmpty()) {
            warnings.add("%s does not read %s, which %s nearly matches. Correct the name, or add it to exclude."
                    .formatted(source.name(), Words.list(missed), landing.files()));
        }
        return requireNonNull(found.get(true));
    }

    private static Stream<String> locations(TableState loaded) {
        return loaded.loadedFiles().map(LoadedFile::location);
    }

    /** Explains why no file matches. An empty folder gets no warning once something is loaded, since loaded files are often cleared away. */
    private Optional<String> explainNoMatch(Source source, TableState loaded, List<LandingZone.Item> excluded) {
        FilePattern pattern = source.landing().files();
        String none = "%s: no file matches %s".formatted(source.name(), pattern);
        if (loaded.receipts().isEmpty()) {
            return Optional.of(none + (excluded.isEmpty() ? "." : ", but for those under exclude."));
        }
        if (!landingZones.apply(pattern.toString()).hasFolder(pattern.base())) {
            return Optional.of(
                    "%s, since the folder %s is not there. What was loaded stays.".formatted(none, pattern.base()));
        }
        Optional<String> applied = loaded.settings().files();
        boolean edited = applied.map(before -> !before.equals(pattern.toString()))
                .orElseGet(() -> locations(loaded).noneMatch(pattern::matches));
        return edited && excluded.isEmpty()
                ? Optional.of(none
                        + applied.map(before -> ", and the pattern was " + before)
                                .orElse("") + ". What was loaded stays.")
                : Optional.empty();
    }

    /** A marker whose path gives the same columns as the files' vouches only for the files that agree with it there. */
    private static BiPredicate<String, Slice> readiness(FilePattern pattern, List<String> markers, FilePattern files) {
        boolean byColumns = pattern.columns().equals(files.columns());
        Set<List<?>> marked = markers.stream()
                .map(path -> List.of(pattern.date(path), byColumns ? pattern.values(path) : List.of()))
                .collect(toSet());
        return (path, slice) -> marked.contains(List.of(
                pattern.grain().map(grain -> grain.at(slice.first())), byColumns ? files.values(path) : List.of()));
    }

    /** The file as it is now. */
    public LandedFile landed(String path) {
        return landed(List.of(path)).get(0);
    }

    /** The files as they are now, in the same order. */
    public List<LandedFile> landed(List<String> paths) {
        Map<String, LandedFile> found = new HashMap<>();
        hashed(paths.stream()
                        .flatMap(path -> landingZones.apply(path).find(path).stream())
                        .toList())
                .forEach(file -> found.put(file.path(), file));
        return paths.stream()
                .map(path -> found.getOrDefault(path, new LandedFile(path, -1, "", "")))
                .toList();
    }

    private List<LandedFile> hashed(List<LandingZone.Item> items) {
        return hasher.filter(any -> !items.isEmpty())
                .map(elsewhere -> elsewhere.apply(items))
                .orElseGet(() -> items.parallelStream().map(this::hashed).toList());
    }

    /** A file that cannot be read gets no hash, so that its own delivery fails with the reason, and no other. */
    public LandedFile hashed(LandingZone.Item item) {
        try (Location.LocalCopy copy = landingZones.apply(item.path()).hold(item);
                InputStream content = Files.newInputStream(copy.path())) {
            return new LandedFile(item.path(), item.size(), item.etag(), Digest.of(content));
        } catch (IOException | Failure e) {
            return new LandedFile(item.path(), item.size(), item.etag(), "");
        }
    }

    private static LandingZone.Item item(LandedFile file) {
        return new LandingZone.Item(file.location(), file.size(), file.etag());
    }

    /** A text that changes when any file of the pattern does. No file is read. */
    public String fingerprint(FilePattern pattern) {
        return Digest.of(readable(pattern).map(LandingZone.Item::toString).toArray(String[]::new));
    }

    /** A text that changes with anything that {@link #list} looks at for this pattern, as long as it covers all files that were loaded. */
    public String wideFingerprint(FilePattern pattern) {
        return Digest.of(items(pattern, path -> pattern.matches(path) || pattern.resembles(path))
                        .flatMap(item -> Stream.of(item.path(), Long.toString(item.size()), item.etag()))
                        .toArray(String[]::new))
                + landingZones.apply(pattern.toString()).hasFolder(pattern.base());
    }

    /** Returns whether the source's pattern matches every file that it has loaded. */
    public static boolean coversAll(Source source, TableState loaded) {
        return locations(loaded).allMatch(source.landing().files()::matches);
    }

    public boolean exists(String path) {
        return landingZones.apply(path).find(path).isPresent();
    }

    /** Returns whether the file is as it was when it was listed. */
    public boolean isUnchanged(LandedFile file) {
        return landingZones.apply(file.location()).find(file.location()).equals(Optional.of(item(file)));
    }

    /**
     * Reads files, and makes sure that they were as listed all the while.
     *
     * @throws FileStillChanging in place of any failure, if one was not
     */
    public <T> T reading(List<LandedFile> files, Function<SortedMap<String, Path>, T> read) {
        T result;
        try (LocalCopies copies = new LocalCopies()) {
            result = read.apply(hold(files, copies));
        } catch (Failure e) {
            requireUnchanged(files);
            throw e;
        }
        requireUnchanged(files);
        return result;
    }

    private void requireUnchanged(List<LandedFile> files) {
        files.stream().filter(file -> !isUnchanged(file)).findFirst().ifPresent(file -> {
            throw new FileStillChanging(file.location());
        });
    }

    /** Where on this machine each file can be read, by its path, for as long as the holdings are open. */
    public SortedMap<String, Path> hold(List<LandedFile> files, LocalCopies copies) {
        return new TreeMap<>(files.stream()
                .collect(toMap(
                        LandedFile::path,
                        file -> copies.add(landingZones.apply(file.location()).hold(item(file))))));
    }

    /** The paths that match, as the pattern spells them, in order. */
    public List<String> matches(FilePattern pattern) {
        return items(pattern, pattern::matches).map(LandingZone.Item::path).toList();
    }

    private Stream<LandingZone.Item> readable(FilePattern pattern) {
        return items(pattern, pattern::matches).filter(item -> !isNeverRead(item.path()));
    }

    private Stream<LandingZone.Item> items(FilePattern pattern, Predicate<String> wanted) {
        try {
            return landingZones
                    .apply(pattern.toString())
                    .list(new LandingZone.Search(pattern.base(), pattern.depth(), name -> !isNeverRead(name), wanted))
                    .stream()
                    .sorted(Comparator.comparing(LandingZone.Item::path));
        } catch (IOException e) {
            throw Failure.cannot("list " + pattern, e);
        }
    }

    public static boolean isNeverRead(String path) {
        return NEVER_READ.matcher(FilePattern.nameOf(path)).matches();
    }
}
