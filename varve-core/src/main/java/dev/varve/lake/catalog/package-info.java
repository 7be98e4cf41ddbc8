/** Which tables there are and where they live, under the names that the project gives them, now and in the past. */
@NullMarked
package dev.varve.lake.catalog;

import org.jspecify.annotations.NullMarked;
