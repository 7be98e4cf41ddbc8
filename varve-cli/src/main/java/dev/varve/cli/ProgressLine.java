package dev.varve.cli;

import dev.varve.Progress;
import java.time.Duration;
import java.util.Optional;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Tells of a command's progress on standard error: with a bar for a person, and otherwise only when it has to wait. */
final class ProgressLine implements Progress {
    private static final int WIDTH = 79;
    private static final int REFRESH_MILLISECONDS = 100;
    static final String ERASE = "\r\u001b[K";

    private final Terminal terminal;
    private final Object screen = new Object();
    private @Nullable ProgressBar bar;
    private volatile boolean visible;
    private volatile boolean stopping;
    private volatile String purpose = "";
    private volatile Optional<Duration> longestWait = Optional.empty();

    ProgressLine(Terminal terminal) {
        this.terminal = terminal;
    }

    void introduce(String command, Optional<Duration> patience) {
        purpose = command;
        longestWait = patience;
    }

    @Override
    public String purpose() {
        return purpose;
    }

    @Override
    public Optional<Duration> longestWait() {
        return longestWait;
    }

    @Override
    public void waiting(String why) {
        clear();
        terminal.note(Terminal.plain(why));
    }

    @Override
    public synchronized void planned(String table, int slices) {
        if (!terminal.interactive() || slices == 0) {
            return;
        }
        visible = true;
        if (bar == null) {
            bar = new ProgressBarBuilder()
                    .setInitialMax(slices)
                    .setStyle(ProgressBarStyle.UNICODE_BLOCK)
                    .setUpdateIntervalMillis(REFRESH_MILLISECONDS)
                    .hideEta()
                    .continuousUpdate()
                    .setConsumer(new DelegatingProgressBarConsumer(this::draw, WIDTH))
                    .build();
        } else {
            bar.maxHint(bar.getMax() + slices);
        }
        bar.setExtraMessage(table);
    }

    private void draw(String line) {
        synchronized (screen) {
            if (visible) {
                terminal.err().append(ERASE).append(line).flush();
            }
        }
    }

    @Override
    public synchronized void finished(String table, @Nullable String slice) {
        if (bar != null) {
            bar.step().setExtraMessage(slice == null ? table : table + " " + slice);
        }
    }

    @Override
    public void warning(String text) {
        clear();
        terminal.warn(text);
    }

    @Override
    public boolean wantsToStop() {
        return stopping;
    }

    void stop() {
        stopping = true;
    }

    /** Takes the bar off the screen. */
    synchronized void clear() {
        if (bar != null) {
            synchronized (screen) {
                visible = false;
                terminal.err().append(ERASE).flush();
            }
            bar.close();
            bar = null;
        }
    }
}
