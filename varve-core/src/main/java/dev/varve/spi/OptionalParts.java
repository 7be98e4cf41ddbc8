package dev.varve.spi;

import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Finds the optional parts of Varve: on the class path, or else each in a folder of its own, with a class loader of its own. So a
 * command pays only for the parts that its project uses.
 */
public final class OptionalParts {
    private static final Map<String, ClassLoader> LOADERS = new HashMap<>();

    /** The classes that a part shares with the core: Varve's own, Jackson's and SLF4J's. Each part has its own copy of every other library. */
    private static final class Shared extends ClassLoader {
        private static final Pattern NAMES = Pattern.compile(
                "(dev\\.varve|org\\.slf4j|com\\.fasterxml\\.jackson\\.(core|databind|annotation))\\..*");

        Shared() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return NAMES.matcher(name).matches()
                    ? OptionalParts.class.getClassLoader().loadClass(name)
                    : super.findClass(name);
        }

        /** Libraries look for this file to tell whether there is a logger. */
        @Override
        protected Enumeration<URL> findResources(String name) throws IOException {
            return name.startsWith("META-INF/services/org.slf4j.")
                    ? OptionalParts.class.getClassLoader().getResources(name)
                    : super.findResources(name);
        }
    }

    private OptionalParts() {}

    /** @param part as in the module's name, {@code varve-PART} */
    public static <T> T find(String part, Class<T> service, Predicate<T> wanted) {
        Function<ClassLoader, Optional<T>> search = loader -> ServiceLoader.load(service, loader).stream()
                .map(Supplier::get)
                .filter(wanted)
                .findFirst();
        return search.apply(OptionalParts.class.getClassLoader())
                .or(() -> Optional.ofNullable(System.getProperty("varve.parts"))
                        .flatMap(folder -> search.apply(loader(Path.of(folder), part))))
                .orElseThrow(() -> new UserError(
                        "This needs a part of Varve that is not installed. Add dev.varve:varve-%s to the class path."
                                .formatted(part)));
    }

    /** Returns the jars and folders of the core, and after them those of these parts, as far as they have been loaded. */
    public static synchronized List<Path> classPathWith(Set<String> parts) {
        return Stream.concat(
                        Stream.of(OptionalParts.class.getClassLoader()),
                        parts.stream().sorted().flatMap(part -> Stream.ofNullable(LOADERS.get(part))))
                .flatMap(loader -> classPath(loader).stream())
                .toList();
    }

    /** Returns the jars and folders from which a loader reads classes itself. */
    public static List<Path> classPath(ClassLoader loader) {
        return loader instanceof URLClassLoader listed
                ? Stream.of(listed.getURLs())
                        .flatMap(url -> Stream.ofNullable(FileUtils.toFile(url)))
                        .map(File::toPath)
                        .toList()
                : Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                        // An empty entry stands for the working folder, which may hold anything.
                        .filter(entry -> !entry.isEmpty() && !entry.equals("."))
                        .map(Path::of)
                        .toList();
    }

    /** Many libraries find their own classes through the thread's loader, which threads that they start then inherit. */
    public static <T> T within(Class<?> ofPart, Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(ofPart.getClassLoader());
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(outer);
        }
    }

    private static synchronized ClassLoader loader(Path parts, String part) {
        return LOADERS.computeIfAbsent(part, key -> {
            Path folder = parts.resolve(part);
            try {
                if (!Files.isDirectory(folder)) {
                    install(part, parts);
                }
                List<URL> jars = new ArrayList<>();
                try (Stream<Path> files = Files.list(folder)) {
                    for (Path jar : files.sorted().toList()) {
                        jars.add(jar.toUri().toURL());
                    }
                }
                return new URLClassLoader(part, jars.toArray(URL[]::new), new Shared());
            } catch (IOException e) {
                throw Failure.cannot("load the part " + part + " of Varve", e);
            }
        });
    }

    /** Has a checkout's launcher build a part that is needed for the first time. The launcher prints its own errors. */
    private static void install(String part, Path parts) throws IOException {
        String checkout = System.getenv("VARVE_CHECKOUT");
        if (checkout == null) {
            throw new UserError(
                    "This needs Varve's part for %s, which is not installed. Add it with: tar -xzf varve-%s-%1$s.tar.gz -C '%s'"
                            .formatted(part, OptionalParts.class.getPackage().getImplementationVersion(), parts));
        }
        try {
            if (new ProcessBuilder(Path.of(checkout, "varve").toString(), "--add-part", part)
                            .redirectError(ProcessBuilder.Redirect.INHERIT)
                            .start()
                            .waitFor()
                    != 0) {
                throw new Failure("The part for " + part + " could not be built.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Stopped while adding the part " + part + ".", e);
        }
    }
}
