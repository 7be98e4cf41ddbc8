/** Opens a project's lake for one command: its catalog, its engines, and the write session that holds the lock. */
@NullMarked
package dev.varve.lake.workspace;

import org.jspecify.annotations.NullMarked;
