/**
 * The errors that every package throws: {@link dev.varve.error.UserError} if the project or the request is wrong, and {@link dev.varve.error.Failure}
 * for anything else.
 */
@NullMarked
package dev.varve.error;

import org.jspecify.annotations.NullMarked;
