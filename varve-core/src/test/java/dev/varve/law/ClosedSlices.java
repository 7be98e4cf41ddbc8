package dev.varve.law;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.InvalidRequestException;
import dev.varve.RunRequest;
import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.shared.time.BusinessCalendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Closes periods, and remembers the rows of what is closed. */
final class ClosedSlices {
    private static final String ALL_TIME = "2000";

    /** @param days of each slice, the value of {@code _slice} */
    private record Closed(String table, boolean isHistory, List<String> slices, List<String> days) {}

    private final World world;
    private final Map<Closed, List<String>> rows = new LinkedHashMap<>();

    ClosedSlices(World world) {
        this.world = world;
    }

    void close(Step.Close close) {
        Varve varve = world.story().varve();
        world.run(RunRequest.all().allowLoss());
        List<String> before = world.story().lakeFiles();
        try {
            varve.periods()
                    .allowingMissing()
                    .close(
                            close.period(),
                            List.of(close.selector().equals("*") ? "*" : world.currentName(close.selector())));
        } catch (VarveException e) {
            assertThat(e).hasMessageFindingMatch("cannot be closed yet|nothing to close");
            assertThat(world.story().lakeFiles()).isEqualTo(before);
        }
        check();
        rows.clear();
        BusinessCalendar calendar = new BusinessCalendar(
                varve.project().weekStarts(), varve.project().yearStarts());
        for (Status.Table table : varve.status().tables()) {
            // An unedited keep goes on thinning what is closed.
            if (!table.closed().isEmpty() && !world.everKept().contains(World.shortName(table.table()))) {
                Closed closed = new Closed(
                        table.table(),
                        table.kind().equals("scd2"),
                        table.closed(),
                        table.closed().stream()
                                .map(slice -> calendar.parse(slice).value().toString())
                                .toList());
                rows.put(closed, rows(closed));
            }
        }
    }

    private List<String> rows(Closed closed) {
        List<String> all =
                Contents.of(world.story(), List.of(world.currentName(closed.table())), UnaryOperator.identity());
        Stream<String> rows = closed.days().stream()
                .flatMap(day -> all.stream()
                        .filter(row -> closed.isHistory()
                                ? field(row, "_valid_from").compareTo(day) <= 0
                                        && field(row, "_valid_to").compareTo(day) > 0
                                : field(row, "_slice").equals(day))
                        .map(row -> row.replaceAll("(_valid_to|_is_current)=[^,}]*(, )?", "") + day));
        // A column may have been widened since.
        return rows.map(row -> row.substring(row.indexOf('{')).replaceAll("\\.0\\b", ""))
                .sorted()
                .toList();
    }

    /** A null sorts after every date. */
    private static String field(String row, String name) {
        return Pattern.compile(name + "=([\\d-]+)")
                .matcher(row)
                .results()
                .map(found -> found.group(1))
                .findAny()
                .orElse("null");
    }

    void check() {
        if (rows.isEmpty()) {
            return;
        }
        Map<String, List<String>> slices = world.story().varve().status().tables().stream()
                .collect(toMap(Status.Table::table, Status.Table::closed));
        rows.forEach((closed, then) -> {
            assertThat(slices.get(world.currentName(closed.table())))
                    .as("%s", closed)
                    .startsWith(closed.slices().toArray(String[]::new));
            assertThat(rows(closed)).as("%s", closed).isEqualTo(then);
        });
    }

    void reopenAll() {
        rows.clear();
        try {
            world.story().varve().periods().reopen(ALL_TIME, List.of());
        } catch (InvalidRequestException e) {
            assertThat(e).hasMessageContaining("nothing to reopen");
        }
    }
}
