/** The command line: it parses arguments, calls {@link dev.varve.Varve}, and prints. Results go to standard output, and all else to standard error. */
@NullMarked
package dev.varve.cli;

import org.jspecify.annotations.NullMarked;
