package dev.varve.server;

import dev.varve.inspect.Standing;
import dev.varve.value.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** How the tables stand, worked out at most every few seconds however many are looking, and anew after each run or edit. */
public final class Standings {
    private static final Duration FRESH = Duration.ofSeconds(2);
    private static final int PAUSE_PER_WORK = 5;

    private final LiveProject project;
    private final RunQueue runs;
    private Optional<Survey> last = Optional.empty();

    private record Survey(List<Standing> tables, long runs, LiveProject.Version project, Instant until) {}

    Standings(LiveProject project, RunQueue runs) {
        this.project = project;
        this.runs = runs;
    }

    public synchronized List<Standing> all() {
        Instant start = Instant.now();
        long ended = runs.ended();
        LiveProject.Version version = project.current();
        if (last.filter(survey ->
                        survey.runs == ended && survey.project.equals(version) && start.isBefore(survey.until))
                .isEmpty()) {
            List<Standing> tables = Standing.ofAll(project.workspace(), start);
            Instant now = Instant.now();
            last = Optional.of(new Survey(
                    tables,
                    ended,
                    version,
                    now.plus(FRESH).plus(Duration.between(start, now).multipliedBy(PAUSE_PER_WORK))));
        }
        return last.orElseThrow().tables;
    }

    public Standing of(TableName table) {
        return all().stream()
                .filter(standing -> standing.table().equals(table))
                .findFirst()
                .orElseThrow(() -> Refusal.notFound(table + " is new. Look again in a moment."));
    }
}
