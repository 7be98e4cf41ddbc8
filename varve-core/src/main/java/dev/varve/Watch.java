package dev.varve;

import dev.varve.run.Watcher;
import dev.varve.run.Workspace;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs whenever the project or its inputs have changed, and then stood still for a moment. */
final class Watch {
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Path root;
    private final Supplier<Workspace> opener;
    private Optional<Workspace> workspace = Optional.empty();
    private String projectSeen = "";

    Watch(Path root, Supplier<Workspace> opener) {
        this.root = root;
        this.opener = opener;
    }

    /** A project that is wrong at the start ends the watch. Later, any error is only told. */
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
            String project = Watcher.ofProject(root);
            if (!project.equals(projectSeen)) {
                projectSeen = project;
                workspace = Optional.empty();
                workspace = Optional.of(opener.get());
            }
            return project + workspace.map(Watcher::ofInputs).orElse("");
        } catch (Failure | Mistake e) {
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
