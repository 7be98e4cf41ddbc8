/**
 * The errors that every package throws: {@link dev.varve.shared.error.UserError} if the project or the request is wrong, and {@link dev.varve.shared.error.Failure}
 * for anything else.
 */
@NullMarked
package dev.varve.shared.error;

import org.jspecify.annotations.NullMarked;
