/** What each slice was made from: the landing files that were loaded, or the recipe and the inputs that were read. */
@NullMarked
package dev.varve.shared.receipt;

import org.jspecify.annotations.NullMarked;
