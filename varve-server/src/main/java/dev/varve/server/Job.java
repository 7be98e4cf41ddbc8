package dev.varve.server;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Serving;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.Words;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;
import java.util.stream.Stream;

/** A job whose schedule has been understood. */
public record Job(Serving.Job settings, ExecutionTime times, ZoneId zone) {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

    static Job of(Serving.Job settings, Project project) {
        try {
            Selectors.select(project, settings.select());
            return new Job(settings, ExecutionTime.forCron(PARSER.parse(settings.cron())), project.zone());
        } catch (Mistake e) {
            throw settings.place().mistake(Failure.messageOf(e));
        } catch (IllegalArgumentException e) {
            throw settings.place()
                    .mistake(Words.quote(settings.cron())
                            + " is not a cron line. Give minute, hour, day, month and weekday, such as \"0 2 * * *\".");
        }
    }

    public String name() {
        return settings.name();
    }

    /**
     * As in Vixie cron, a job with set hours goes by the wall clock: it is not lost in the hour that spring skips, or doubled in the
     * one that autumn repeats. A job of every hour goes by the time that passes.
     */
    Optional<Instant> after(Instant time) {
        if (settings.cron().matches("\\s*\\S+\\s+\\*\\s.*")) {
            ZoneOffset offset = zone.getRules().getOffset(time);
            return times.nextExecution(time.atZone(offset)).map(ZonedDateTime::toInstant);
        }
        return Stream.iterate(
                        times.nextExecution(LocalDateTime.ofInstant(time, zone).atZone(ZoneOffset.UTC)),
                        Optional::isPresent,
                        next -> next.flatMap(times::nextExecution))
                .map(wall -> wall.orElseThrow().toLocalDateTime().atZone(zone).toInstant())
                .filter(time::isBefore)
                .findFirst();
    }
}
