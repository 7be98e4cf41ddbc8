/**
 * Which tables there are, and where each lives. A command reads them through a {@link dev.varve.catalog.Workspace}, and changes them only
 * through a {@link dev.varve.catalog.WriteSession}, which exists only under the lake's lock.
 */
@NullMarked
package dev.varve.catalog;

import org.jspecify.annotations.NullMarked;
