package dev.varve.cli;

import dev.varve.json.JsonText;
import java.io.PrintWriter;
import java.util.function.Consumer;

/** Prints a command's result in the form that was asked for. */
record Output(Terminal terminal, Form form, ProgressLine progress) {
    enum Form {
        TEXT,
        JSON
    }

    Output(Terminal terminal, Form form) {
        this(terminal, form, new ProgressLine(terminal));
    }

    /** @param text prints the same result for people */
    void result(Object value, Consumer<PrintWriter> text) {
        progress.clear();
        if (form == Form.JSON) {
            JsonText.write(value, terminal.out());
            terminal.out().println();
        } else {
            text.accept(terminal.out());
        }
        terminal.out().flush();
    }
}
