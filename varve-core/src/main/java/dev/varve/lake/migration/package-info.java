/** All that is known of how earlier releases stored a lake. Every other package sees today's format. */
@NullMarked
package dev.varve.lake.migration;

import org.jspecify.annotations.NullMarked;
