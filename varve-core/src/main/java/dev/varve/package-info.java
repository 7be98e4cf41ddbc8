/**
 * The public API: {@link dev.varve.Varve}, its requests, its reports and its exceptions. Nothing in any other package is
 * promised to callers. Reports are records to read, and may gain components. Names and slices are spelled as on the command line.
 */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
