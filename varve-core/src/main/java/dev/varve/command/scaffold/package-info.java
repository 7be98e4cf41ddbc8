/** Writes new projects: a small one to learn from, or one that loads a folder of exports. */
@NullMarked
package dev.varve.command.scaffold;

import org.jspecify.annotations.NullMarked;
