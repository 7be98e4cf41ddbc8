/** What one connection does: its login, its statements and its settings. */
@NullMarked
package dev.varve.sqlport.session;

import org.jspecify.annotations.NullMarked;
