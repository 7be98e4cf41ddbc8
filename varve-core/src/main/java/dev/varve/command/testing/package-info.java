/** Runs a project's tests, each in a lake of its own. */
@NullMarked
package dev.varve.command.testing;

import org.jspecify.annotations.NullMarked;
