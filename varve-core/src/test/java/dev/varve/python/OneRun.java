package dev.varve.python;

import dev.varve.RunRequest;
import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.Varve;
import java.nio.file.Path;
import java.util.Map;

/** A run in a process of its own, which a test can kill. */
final class OneRun {
    private OneRun() {}

    static Process start(Story story) {
        return Servers.start(
                "one-run",
                Map.of(),
                Servers.java(OneRun.class.getName(), story.root().toString()));
    }

    public static void main(String[] arguments) {
        try (Varve varve = Varve.open(Path.of(arguments[0]))) {
            varve.run(RunRequest.all());
        }
    }
}
