package dev.varve.teams;

import dev.varve.RunRequest;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** A process that gives commands at random: {@code TeamMember PROJECT SEED}. It prints whatever has gone wrong. */
public final class TeamMember {
    private static final List<String> SELECTORS =
            List.of("+gold.m0", "+gold.m1", "bronze.t+", "+history", "bronze.f+", "silver.*", "*");

    private TeamMember() {}

    public static void main(String[] arguments) {
        Random random = new Random(Long.parseLong(arguments[1]));
        try (Varve varve = Varve.open(Path.of(arguments[0]))) {
            for (int turn = 0; turn < 6; turn++) {
                RunRequest request = RunRequest.select(SELECTORS.get(random.nextInt(SELECTORS.size())));
                String environment = "dev" + arguments[1].replace('-', '_');
                switch (turn == 0 ? 0 : random.nextInt(8)) {
                    case 1 -> varve.upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
                    case 2 -> {
                        // A vacuum may take files from under it, which the promotion must then survive.
                        varve.in(environment).run(request);
                        varve.environments()
                                .promote(environment, request)
                                .failed()
                                .forEach(System.err::println);
                    }
                    case 3 ->
                        varve.run(RunRequest.select("silver.d").force())
                                .failed()
                                .forEach(System.err::println);
                    case 4 -> varve.upkeep().optimize(null, List.of(), Upkeep.TARGET_SIZE);
                    default -> varve.run(request).failed().forEach(System.err::println);
                }
                System.out.println(turn);
            }
        }
    }
}
