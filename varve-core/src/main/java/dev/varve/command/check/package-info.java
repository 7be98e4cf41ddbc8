/** Finds what is wrong in a project's queries and settings from the columns alone, before a run meets it. */
@NullMarked
package dev.varve.command.check;

import org.jspecify.annotations.NullMarked;
