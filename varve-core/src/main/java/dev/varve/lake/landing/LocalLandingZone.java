package dev.varve.lake.landing;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Landing files on a disk.
 *
 * @param lake the folders that are never searched, however wide a pattern is
 */
public record LocalLandingZone(Path root, Set<Path> lake) implements LandingZone {
    @Override
    public List<Item> list(Search search) throws IOException {
        Path base = root.resolve(search.folder());
        if (search.depth() == 1) {
            return listFlat(base, search);
        }
        List<Path> barred =
                lake.stream().map(folder -> folder.toAbsolutePath().normalize()).toList();
        Predicate<Path> visible = path -> search.entersFolder().test(String.valueOf(path.getFileName()));
        List<Item> found = new ArrayList<>();
        Files.walkFileTree(base, Set.of(FileVisitOption.FOLLOW_LINKS), search.depth(), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                boolean hidden = !folder.equals(base)
                        && (!visible.test(folder)
                                || barred.contains(folder.toAbsolutePath().normalize()));
                return hidden ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                String path = search.folder()
                        + base.relativize(file)
                                .toString()
                                .replace(file.getFileSystem().getSeparator(), "/");
                if (attributes.isRegularFile() && search.wantsPath().test(path)) {
                    find(path).ifPresent(found::add);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
                if (cause instanceof NoSuchFileException
                        || cause instanceof FileSystemLoopException
                        || !visible.test(file)) {
                    return FileVisitResult.CONTINUE;
                }
                throw cause;
            }
        });
        return found;
    }

    /** Lists one folder without a walk. Sources often share a folder, and a walk would read the attributes of every source's files. */
    private List<Item> listFlat(Path base, Search search) throws IOException {
        List<Item> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(base)) {
            if (!Files.isExecutable(base)) {
                throw new AccessDeniedException(base.toString());
            }
            for (Path file : files) {
                String path = search.folder() + file.getFileName();
                if (search.wantsPath().test(path)) {
                    find(path).ifPresent(found::add);
                }
            }
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        }
        return found;
    }

    /** The inode's change time is part of the stamp, because {@code cp -p} keeps the other. */
    @Override
    public Optional<Item> find(String path) {
        Path file = root.resolve(path);
        try {
            boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
            Map<String, Object> facts = Files.readAttributes(
                    file,
                    unix ? "unix:size,lastModifiedTime,isRegularFile,ctime" : "size,lastModifiedTime,isRegularFile");
            if (!Boolean.TRUE.equals(facts.get("isRegularFile"))) {
                return Optional.empty();
            }
            return Optional.of(new Item(
                    path,
                    (Long) requireNonNull(facts.get("size")),
                    nanoseconds(facts.get("lastModifiedTime")) + "/" + nanoseconds(facts.get("ctime"))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            // Java has no exception of its own for a path that leads through a plain file.
            for (Path above = file.getParent(); above != null; above = above.getParent()) {
                if (Files.isRegularFile(above)) {
                    return Optional.empty();
                }
            }
            throw Failure.cannot("read " + path, e);
        }
    }

    @Override
    public boolean hasFolder(String folder) {
        return Files.isDirectory(root.resolve(folder));
    }

    private static long nanoseconds(@Nullable Object time) {
        return time instanceof FileTime known ? known.to(TimeUnit.NANOSECONDS) : 0;
    }

    @Override
    public Location.LocalCopy hold(Item item) {
        return new LocalLocation(root.resolve(item.path())).hold();
    }
}
