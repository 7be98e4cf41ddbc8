package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.QueryResult;
import dev.varve.SqlRequest;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.shared.error.Failure;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.EnvironmentVariables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal.Signal;

/** {@code varve sql} at a terminal. */
final class SqlShell {
    private static final Pattern EXIT = Pattern.compile("(?i)\\s*(\\\\q|\\.?exit|\\.?quit)\\s*;?\\s*");
    private static final Pattern HELP = Pattern.compile("(?i)\\s*(help|[\\\\.]\\p{Alpha}.*|\\\\?\\?)\\s*;?\\s*");
    private static final String HOW = """
            End a statement with a semicolon. show tables; lists the tables, and describe TABLE; their columns.
            Tab completes a name, Up and Ctrl-R go through the history, Ctrl-C stops a query, and Ctrl-D or exit leaves.""";

    private final Varve varve;
    private final org.jline.terminal.Terminal screen;
    private final Output output;
    private final Function<String, SqlRequest> requests;
    private final RowOutput rows;
    private volatile boolean interrupted;

    /** Asks for more lines until a statement has ended, and takes a dotted name as one word. */
    private static final class StatementParser extends DefaultParser {
        StatementParser() {
            setQuoteChars(new char[0]);
            setEscapeChars(null);
        }

        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            SqlText text = new SqlText(line);
            boolean ended = text.tokens().isEmpty() || text.text().length() < line.length();
            if (context == ParseContext.ACCEPT_LINE
                    && !ended
                    && !EXIT.matcher(line).matches()
                    && !HELP.matcher(line).matches()) {
                throw new EOFError(-1, cursor, "The statement goes on.");
            }
            return super.parse(line, cursor, context);
        }

        @Override
        public boolean isDelimiterChar(CharSequence line, int at) {
            return !Character.isLetterOrDigit(line.charAt(at)) && "_.".indexOf(line.charAt(at)) < 0;
        }
    }

    SqlShell(
            Varve varve,
            org.jline.terminal.Terminal screen,
            Output output,
            Function<String, SqlRequest> requests,
            RowOutput rows) {
        this.varve = varve;
        this.screen = screen;
        this.output = output;
        this.requests = requests;
        this.rows = rows;
    }

    /** Returns where the history is kept, which is outside any project. */
    static Path historyFile(Map<String, String> environment) {
        EnvironmentVariables variables = new EnvironmentVariables(environment);
        return variables
                .first("XDG_STATE_HOME")
                .map(Path::of)
                .orElse(Path.of(variables.first("HOME").orElse(System.getProperty("user.home")), ".local", "state"))
                .resolve("varve/sql_history");
    }

    void run(Path history) {
        // A project or an option that is wrong is refused before the first prompt.
        varve.sql(requests.apply("select 1")).close();
        keepPrivate(history);
        NameCompleter names = new NameCompleter(varve);
        LineReader lines = LineReaderBuilder.builder()
                .terminal(screen)
                .parser(new StatementParser())
                .completer(names)
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .build();
        screen.handle(Signal.INT, signal -> interrupted = true);
        output.terminal().note(HOW);
        String prompt = "varve" + varve.environment().map(name -> ":" + name).orElse("") + "> ";
        for (String line = read(lines, prompt); !EXIT.matcher(line).matches(); line = read(lines, prompt)) {
            if (HELP.matcher(line).matches()) {
                output.terminal().note(HOW);
            } else {
                execute(line);
                names.forget();
            }
        }
    }

    /** Queries quote values, so the folder of their history is the user's alone. */
    private void keepPrivate(Path history) {
        try {
            Files.setPosixFilePermissions(
                    Files.createDirectories(requireNonNull(history.getParent())),
                    PosixFilePermissions.fromString("rwx------"));
        } catch (IOException e) {
            output.terminal().warn(Failure.messageOf(Failure.cannot("keep a history", e)));
        }
    }

    private static String read(LineReader lines, String prompt) {
        try {
            return lines.readLine(prompt);
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "exit";
        }
    }

    /** Runs the statements in turn, up to the first that fails. */
    private void execute(String line) {
        interrupted = false;
        try {
            for (SqlText statement : SqlText.statements(line)) {
                if (interrupted) {
                    return;
                }
                try (QueryResult result =
                        varve.sql(requests.apply(statement.text()).cancelledWhen(() -> interrupted))) {
                    rows.write(result, output);
                }
                output.terminal().out().flush();
            }
        } catch (VarveException | IOException e) {
            output.terminal().error(Failure.messageOf(e));
        }
    }
}
