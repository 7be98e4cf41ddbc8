package dev.varve.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.RunRequest;
import dev.varve.Varve;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;

/** Keeps a project open, runs it for each line of standard input, and answers whether the run succeeded. */
public final class WarmRuns {
    private WarmRuns() {}

    /** @param arguments the project's folder */
    public static void main(String[] arguments) throws IOException {
        try (Varve varve = Varve.open(Path.of(arguments[0]));
                BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            while (requests.readLine() != null) {
                System.out.println(varve.run(RunRequest.all()).succeeded());
            }
        }
    }
}
