package dev.varve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Stands between a client and a server on loopback, and cuts the line in place of an answer. */
final class Relay implements AutoCloseable {
    private final ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final AtomicInteger cuts = new AtomicInteger();
    final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile String marker = "";
    private volatile Predicate<String> refused = any -> false;
    private volatile int status;

    Relay(int target) throws IOException {
        background(() -> {
            while (true) {
                Socket client = door.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                AtomicBoolean doomed = new AtomicBoolean();
                pump(client, server, request -> {
                    requests.add(request);
                    if (refused.test(request.lines().findFirst().orElse(""))) {
                        refuse(client);
                        return false;
                    }
                    doomed.compareAndSet(
                            false,
                            request.lines().findFirst().orElse("").matches(marker) && cuts.getAndDecrement() > 0);
                    return true;
                });
                pump(server, client, answer -> !doomed.get() || answer.startsWith("HTTP/1.1 100"));
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + door.getLocalPort();
    }

    /** The next so many requests whose first line matches reach the server, and are not answered. */
    void loseAnswers(String requestLine, int count) {
        marker = requestLine;
        cuts.set(count);
    }

    /** The requests whose first line matches get this status, and never reach the server. */
    void refuse(String requestLine, int code) {
        status = code;
        refused = line -> line.matches(requestLine);
    }

    private void refuse(Socket client) {
        try {
            client.getOutputStream()
                    .write("HTTP/1.1 %s Refused\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                            .formatted(status)
                            .getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean hasCut() {
        return cuts.get() <= 0;
    }

    private static void pump(Socket from, Socket to, Predicate<String> passes) {
        background(() -> {
            try (from;
                    to) {
                byte[] buffer = new byte[1 << 16];
                for (int read = from.getInputStream().read(buffer);
                        read > 0 && passes.test(new String(buffer, 0, Math.min(read, 2_000), UTF_8));
                        read = from.getInputStream().read(buffer)) {
                    to.getOutputStream().write(buffer, 0, read);
                }
            }
            return null;
        });
    }

    private static void background(Callable<Void> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        door.close();
    }
}
