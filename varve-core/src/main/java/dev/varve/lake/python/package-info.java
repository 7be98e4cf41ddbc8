/** Runs a project's Python, in processes of its own. */
@NullMarked
package dev.varve.lake.python;

import org.jspecify.annotations.NullMarked;
