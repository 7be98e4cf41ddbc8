package dev.varve.server;

import dev.varve.Internals;
import dev.varve.Varve;
import dev.varve.project.Project;
import dev.varve.project.Serving;
import dev.varve.project.Share;
import dev.varve.run.Services;
import dev.varve.run.Watcher;
import dev.varve.run.Workspace;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The project as it was last without a mistake. An edit is picked up by the next request, and a broken one changes nothing. */
public final class LiveProject implements AutoCloseable {
    /** A project can also come right without an edit, as when a table that it reads is created. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(5);

    private final Path root;
    private final Services services;
    private final Consumer<String> log;
    private final Varve varve;
    private final String ownersToken;
    private Optional<Version> good = Optional.empty();
    private Optional<String> error = Optional.empty();
    private String seen = "";
    private Instant looked = Instant.MIN;

    /** A project with the settings that only a server reads. */
    public record Version(Project project, List<Job> jobs, List<Share> shares) {}

    LiveProject(Path root, Map<String, String> environment, Consumer<String> log) {
        this.root = root.toAbsolutePath().normalize();
        this.services = new Services(environment);
        this.log = log;
        this.ownersToken = environment.getOrDefault("VARVE_TOKEN", "").strip();
        this.varve = Internals.open(this.root, services, () -> current().project);
    }

    public synchronized Version current() {
        try {
            String now = Watcher.ofProject(root);
            if (!now.equals(seen) || (error.isPresent() && Instant.now().isAfter(looked.plus(SECOND_LOOK)))) {
                seen = now;
                looked = Instant.now();
                good = Optional.of(read());
                error.ifPresent(old -> log.accept("The project is right again."));
                error = Optional.empty();
            }
        } catch (Mistake | Failure e) {
            if (good.isEmpty()) {
                throw e;
            }
            if (!error.equals(Optional.of(Failure.messageOf(e)))) {
                log.accept("The project stays as it was, until this is mended: " + e.getMessage());
            }
            error = Optional.of(Failure.messageOf(e));
        }
        return good.orElseThrow();
    }

    private Version read() {
        Project project = services.read(root);
        Workspace workspace = Workspace.of(project, services, log);
        workspace.check();
        Serving serving = project.serving().get();
        serving.shares().forEach(share -> check(share, workspace));
        return new Version(
                project,
                serving.jobs().stream().map(job -> Job.of(job, project)).toList(),
                serving.shares());
    }

    private void check(Share share, Workspace workspace) {
        share.tables().forEach(table -> workspace.requireStorable(table, share.place()));
        if (share.tokens().containsValue(ownersToken)) {
            throw share.place()
                    .mistake("a recipient has VARVE_TOKEN, which opens everything. Give it a token of its own.");
        }
    }

    /** What is wrong with the files as they are now. */
    public synchronized Optional<String> error() {
        current();
        return error;
    }

    public Varve varve() {
        return varve;
    }

    /** The lake as it is now, for one request. */
    public Workspace workspace() {
        return Workspace.of(current().project, services, log);
    }

    /** A table that the project defines or the lake holds. */
    public TableName table(String name) {
        Set<TableName> tables = workspace().tables();
        return TableName.tryParse(name)
                .filter(tables::contains)
                .orElseThrow(() ->
                        Refusal.notFound("There is no table " + Words.quote(name) + "." + Words.suggest(name, tables)));
    }

    @Override
    public void close() {
        varve.close();
    }
}
