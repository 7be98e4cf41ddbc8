package dev.varve.server;

import dev.varve.Internals;
import dev.varve.ProjectInfo;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.server.job.CronJob;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.spi.ServerRecords;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The last valid state of the project. The next request picks up an edit, and an edit with an error changes nothing. */
public final class LiveProject implements AutoCloseable {
    /** An error may also go away without an edit, as when a table that the project reads is created. */
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private final Varve varve;
    private final Clock clock;
    private final Consumer<String> log;
    private final String ownersToken;
    private final boolean hasReaders;
    private Optional<Version> valid = Optional.empty();
    private Optional<String> error = Optional.empty();
    private String fingerprint = "";
    private Instant lastRead = Instant.MIN;

    /** @param varve keeps to this state of the project */
    public record Version(
            Varve varve,
            ProjectInfo project,
            List<CronJob> jobs,
            List<ProjectInfo.Share> shares,
            List<ProjectInfo.Reader> readers) {}

    public LiveProject(Path root, Map<String, String> environment, Clock clock, Consumer<String> log) {
        this(root, environment, clock, log, false);
    }

    /** @param hasReaders whether they are served. If not, their passwords need not be set */
    LiveProject(Path root, Map<String, String> environment, Clock clock, Consumer<String> log, boolean hasReaders) {
        this.hasReaders = hasReaders;
        this.varve = Varve.open(root, environment, clock);
        this.clock = clock;
        this.log = log;
        this.ownersToken = environment.getOrDefault("VARVE_TOKEN", "").strip();
    }

    public synchronized Version current() {
        try {
            String latest = varve.projectFingerprint();
            if (!latest.equals(fingerprint) || (error.isPresent() && now().isAfter(lastRead.plus(RETRY_AFTER)))) {
                fingerprint = latest;
                lastRead = now();
                valid = Optional.of(read());
                error.ifPresent(old -> log.accept("The project is right again."));
                error = Optional.empty();
            }
        } catch (UserError | VarveException e) {
            if (valid.isEmpty()) {
                throw e;
            }
            if (!error.equals(Optional.of(Failure.messageOf(e)))) {
                log.accept("The project stays as it was, until this is mended: " + e.getMessage());
            }
            error = Optional.of(Failure.messageOf(e));
        }
        return valid.orElseThrow();
    }

    private Version read() {
        ProjectInfo project = varve.project();
        List<ProjectInfo.Share> shares = project.shares();
        for (ProjectInfo.Share share : shares) {
            if (share.tokens().containsValue(ownersToken)) {
                throw new UserError(share.place()
                        + ": a recipient has VARVE_TOKEN, which opens everything. Give it a token of its own.");
            }
        }
        List<ProjectInfo.Reader> readers = hasReaders ? project.readers() : List.of();
        for (ProjectInfo.Reader reader : readers) {
            if (reader.password().strip().equals(ownersToken)) {
                throw new UserError(reader.place()
                        + ": a reader has VARVE_TOKEN, which opens everything. Give it a password of its own.");
            }
        }
        return new Version(
                varve.keepingTo(project),
                project,
                project.jobs().stream()
                        .map(job -> CronJob.of(job, project, now()))
                        .toList(),
                shares,
                readers);
    }

    /** What is wrong with the files as they are now. */
    public synchronized Optional<String> error() {
        current();
        return error;
    }

    public Varve varve() {
        return current().varve;
    }

    public Instant now() {
        return clock.instant();
    }

    public ServerRecords records() {
        return Internals.serverRecords(varve());
    }

    /** The full name of a table that the project defines or the lake holds. */
    public String table(String name) {
        List<String> tables = varve().tables();
        return TableName.tryParse(name)
                .map(TableName::toString)
                .filter(tables::contains)
                .orElseThrow(() -> HttpError.notFound(
                        "There is no table " + Words.quote(name) + "." + Words.suggest(name, tables)));
    }

    @Override
    public void close() {
        varve.close();
    }
}
