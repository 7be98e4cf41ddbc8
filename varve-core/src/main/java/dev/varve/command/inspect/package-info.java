/** Answers questions about a lake: status, differences and lineage. Readers take no lock. */
@NullMarked
package dev.varve.command.inspect;

import org.jspecify.annotations.NullMarked;
