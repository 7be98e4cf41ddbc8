package dev.varve.lake.cluster;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns jobs, inputs and results into bytes and back. Both ends run the same classes, and nothing of it is stored.
 *
 * <p>It is Java's serialization, which here also takes any record, and the few other values that records hold. A class that is no record must be
 * {@link Serializable}. No cycle may pass through a record.
 *
 * @param storages gives the files below a path or an address, as this end reaches them
 */
public record JobSerializer(Function<String, Storage> storages) {
    /** Stands for a value that Java would not write. */
    private record StandIn(Class<?> type, List<@Nullable Object> parts) implements Serializable {
        static StandIn of(Class<?> type, @Nullable Object... parts) {
            return new StandIn(type, Arrays.asList(parts));
        }

        Object part(int position) {
            return requireNonNull(parts.get(position));
        }
    }

    private static final ClassValue<List<Field>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents())
                    .map(component -> FieldUtils.getDeclaredField(type, component.getName(), true))
                    .toList();
        }
    };

    static String bucketOf(URI address) {
        return address.getScheme() + "://" + address.getAuthority();
    }

    public static byte[] write(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes))) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object object) {
                return standIn(object);
            }
        }) {
            out.writeObject(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public Object read(byte[] bytes) {
        try (ObjectInputStream in =
                new ObjectInputStream(new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes)))) {
                    {
                        enableResolveObject(true);
                    }

                    @Override
                    protected Object resolveObject(Object object) {
                        return object instanceof StandIn standIn ? restore(standIn) : object;
                    }
                }) {
            return in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Object standIn(Object value) {
        if (value instanceof Throwable problem) {
            // The other end may not have a library's classes.
            return problem.getClass().getName().matches("(java|dev\\.varve)\\..*")
                    ? problem
                    : new Exception(problem.toString());
        }
        if (value instanceof Serializable) {
            return value;
        }
        if (value instanceof Location location) {
            return StandIn.of(Location.class, location.uri());
        }
        if (value instanceof Record) {
            return StandIn.of(
                    value.getClass(),
                    COMPONENTS.get(value.getClass()).stream()
                            .map(field -> read(field, value))
                            .toArray());
        }
        if (value instanceof Optional<?> optional) {
            return StandIn.of(Optional.class, optional.stream().toArray());
        }
        if (value instanceof Charset charset) {
            return StandIn.of(Charset.class, charset.name());
        }

        if (value instanceof LongSummaryStatistics numbers) {
            return StandIn.of(
                    LongSummaryStatistics.class,
                    numbers.getCount(),
                    numbers.getMin(),
                    numbers.getMax(),
                    numbers.getSum());
        }
        return value instanceof Set<?> set
                ? new LinkedHashSet<>(set)
                : value instanceof List<?> list ? new ArrayList<>(list) : value;
    }

    private static @Nullable Object read(Field field, Object value) {
        try {
            return field.get(value);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field.toString(), e);
        }
    }

    private Object restore(StandIn standIn) {
        Class<?> type = standIn.type;
        if (type == Location.class) {
            URI address = (URI) standIn.part(0);
            return "file".equals(address.getScheme())
                    ? new LocalLocation(Path.of(address))
                    : storages.apply(bucketOf(address)).locate(address.getPath().substring(1));
        }
        if (type == Optional.class) {
            return standIn.parts.stream().findFirst();
        }
        if (type == Charset.class) {
            return Charset.forName((String) standIn.part(0));
        }

        if (type == LongSummaryStatistics.class) {
            return new LongSummaryStatistics(
                    (Long) standIn.part(0), (Long) standIn.part(1), (Long) standIn.part(2), (Long) standIn.part(3));
        }
        try {
            Constructor<?> canonical = type.getDeclaredConstructor(
                    COMPONENTS.get(type).stream().map(Field::getType).toArray(Class<?>[]::new));
            canonical.setAccessible(true);
            return canonical.newInstance(standIn.parts.toArray());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
    }
}
