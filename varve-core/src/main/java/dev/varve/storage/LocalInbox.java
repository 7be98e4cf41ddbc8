package dev.varve.storage;

import static java.util.Objects.requireNonNull;

import dev.varve.value.Location;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Landing files on a disk.
 *
 * @param lake a folder that is never searched, however wide a pattern is
 */
public record LocalInbox(Path root, Optional<Path> lake) implements Inbox {
    @Override
    public List<Item> list(Search search) throws IOException {
        Path base = root.resolve(search.folder());
        Optional<Path> barred = lake.map(folder -> folder.toAbsolutePath().normalize());
        Predicate<Path> visible = path -> search.entersFolder().test(String.valueOf(path.getFileName()));
        List<Item> found = new ArrayList<>();
        Files.walkFileTree(base, Set.of(FileVisitOption.FOLLOW_LINKS), search.depth(), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                boolean hidden = !folder.equals(base)
                        && (!visible.test(folder)
                                || barred.equals(
                                        Optional.of(folder.toAbsolutePath().normalize())));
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

    /** The inode's change time is part of the stamp, because {@code cp -p} keeps the other. */
    @Override
    public Optional<Item> find(String path) {
        Path file = root.resolve(path);
        try {
            boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
            Map<String, Object> facts =
                    Files.readAttributes(file, unix ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime");
            return Optional.of(new Item(
                    path,
                    (Long) requireNonNull(facts.get("size")),
                    facts.get("lastModifiedTime") + "/" + facts.getOrDefault("ctime", "")));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public Location.Held hold(Item item) {
        return new OnDisk(root.resolve(item.path())).hold();
    }
}
