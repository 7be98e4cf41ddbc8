package dev.varve.lake.storage;

import dev.varve.shared.error.Futures;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Makes many requests to a store side by side, since each spends its time waiting. */
public final class Requests {
    /** Fewer than the connections that a client keeps. */
    private static final int AT_A_TIME = 32;

    private Requests() {}

    /** Returns once all have ended, and then throws the first failure. */
    public static <T> void forEach(Collection<T> items, Consumer<T> request) {
        if (items.size() < 2) {
            items.forEach(request);
            return;
        }
        ExecutorService threads = Executors.newFixedThreadPool(Math.min(AT_A_TIME, items.size()));
        try {
            Futures.await(CompletableFuture.allOf(items.stream()
                    .map(item -> CompletableFuture.runAsync(() -> request.accept(item), threads))
                    .toArray(CompletableFuture<?>[]::new)));
        } finally {
            threads.shutdown();
        }
    }
}
