package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.SqlRequest;
import dev.varve.Varve;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys go through a terminal's line discipline, as a person's would. */
class SqlShellTest {
    @TempDir
    Path project;

    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private final StringWriter printed = new StringWriter();

    private void await(Object text, String part) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(text.toString()).contains(part));
    }

    /** Types once the shell is at its prompt. */
    private void type(LineDisciplineTerminal keys, String text) throws IOException {
        await(screen, "varve> ");
        Awaitility.await().until(() -> !keys.getAttributes().getLocalFlag(Attributes.LocalFlag.ICANON));
        printed.getBuffer().setLength(0);
        keys.processInputBytes(text.getBytes(UTF_8));
    }

    @Test
    void itTakesSeveralLinesCompletesRemembersAndStopsOnlyTheQuery() throws IOException {
        Files.writeString(project.resolve("varve.yaml"), "");
        Path history = project.resolve("state/history");
        PrintWriter out = new PrintWriter(printed);
        try (Varve varve = Varve.open(project);
                LineDisciplineTerminal keys = new LineDisciplineTerminal("test", "ansi", screen, UTF_8)) {
            keys.setSize(new Size(200, 50));
            varve.sql("create table gold.revenue as select 41 as amount, 'a;b' as \"order\"")
                    .close();
            CompletableFuture<Void> shell = CompletableFuture.runAsync(() -> new SqlShell(
                            varve,
                            keys,
                            new Output(new Terminal(out, out, false), Output.Form.TEXT),
                            SqlRequest::of,
                            new RowOutput())
                    .run(history));

            type(keys, "from gold.rev\tr\rselect r.amo\t+ 1, ';'\rwhere 1 != 2;\r");
            await(printed, "42");
            type(keys, "selec;\r");
            await(printed, "error: ");
            type(keys, "select 'started'; select count(*) from range(1000000000000000) where hash(range) = 1;\r");
            await(printed, "(1 row)");
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .pollDelay(Duration.ofMillis(500))
                    .until(() -> {
                        keys.processInputByte(3);
                        return printed.toString().contains("The query was cancelled.");
                    });
            type(keys, "\u0012r.amount\r");
            await(printed, "42");
            type(keys, "exit\r");
            shell.join();
        }
        assertThat(history).content().contains("from gold.revenue r");
    }
}
