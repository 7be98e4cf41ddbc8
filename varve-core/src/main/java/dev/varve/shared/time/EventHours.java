package dev.varve.shared.time;

import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;

/** A set of hours of the project's clock, each given by its first instant. Every slice of any grain is made of such hours. */
public record EventHours(List<Instant> starts) {
    public static final EventHours NONE = new EventHours(List.of());

    /** Every time zone in use is a whole number of these from UTC. */
    public static final int QUARTER_SECONDS = 900;

    private static final int HOUR_SECONDS = 3600;

    public EventHours {
        starts = starts.stream().distinct().sorted().toList();
    }

    /** The hours that hold these quarter hours, which count from 1970. */
    public static EventHours ofQuarters(Collection<Long> quarters, ZoneId zone) {
        return new EventHours(quarters.stream()
                .map(quarter -> Instant.ofEpochSecond(quarter * QUARTER_SECONDS)
                        .atZone(zone)
                        .truncatedTo(ChronoUnit.HOURS)
                        .toInstant())
                .toList());
    }

    /** The inverse of {@link #toString}. */
    public static EventHours parse(String text) {
        List<Instant> starts = new ArrayList<>();
        for (String run : text.isEmpty() ? new String[0] : text.split(",", -1)) {
            int star = run.indexOf('*');
            long first = Long.parseLong(run.substring(0, star));
            for (long i = 0; i < Long.parseLong(run.substring(star + 1)); i++) {
                starts.add(Instant.ofEpochSecond(first + i * HOUR_SECONDS));
            }
        }
        return new EventHours(starts);
    }

    /** Runs of neighbouring hours, each as {@code epochSecond*count}. */
    @Override
    public String toString() {
        StringJoiner runs = new StringJoiner(",");
        int from = 0;
        for (int i = 0; i < starts.size(); i++) {
            if (i + 1 == starts.size()
                    || !starts.get(i).plusSeconds(HOUR_SECONDS).equals(starts.get(i + 1))) {
                runs.add(starts.get(from).getEpochSecond() + "*" + (i + 1 - from));
                from = i + 1;
            }
        }
        return runs.toString();
    }
}
