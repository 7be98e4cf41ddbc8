package dev.varve;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.run.ChangeDetector;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Starts a run whenever the project or its inputs have changed, once they have stopped changing for a moment. */
final class WatchLoop {
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Supplier<String> fingerprint;
    private final Supplier<Workspace> opener;
    private Optional<Workspace> workspace = Optional.empty();
    private String projectSeen = "";

    WatchLoop(Supplier<String> fingerprint, Supplier<Workspace> opener) {
        this.fingerprint = fingerprint;
        this.opener = opener;
    }

    /** Watches until it is stopped. An invalid project ends the watch at the start; any later error becomes a warning. */
    void run(Supplier<RunReport> first, Supplier<RunReport> later, Progress progress, Consumer<RunReport> reports) {
        String handled = look();
        reports.accept(first.get());
        String previous = handled;
        while (pause() && !progress.wantsToStop()) {
            String now = look();
            if (now.equals(previous) && !now.equals(handled)) {
                handled = now;
                try {
                    reports.accept(later.get());
                } catch (VarveException e) {
                    progress.warning(Failure.messageOf(e));
                }
            }
            previous = now;
        }
    }

    private String look() {
        try {
            String project = fingerprint.get();
            if (!project.equals(projectSeen)) {
                projectSeen = project;
                workspace = Optional.empty();
                workspace = Optional.of(opener.get());
            }
            return project + workspace.map(ChangeDetector::ofInputs).orElse("");
        } catch (Failure | UserError e) {
            return projectSeen;
        }
    }

    static boolean pause() {
        try {
            Thread.sleep(PAUSE.toMillis());
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
