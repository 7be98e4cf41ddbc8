/** The messages of the protocol, and the socket that carries them. */
@NullMarked
package dev.varve.sqlport.wire;

import org.jspecify.annotations.NullMarked;
