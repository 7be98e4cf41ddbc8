/** The JSON that the command line and the server both give. It is not part of the Java API. */
@NullMarked
package dev.varve.json;

import org.jspecify.annotations.NullMarked;
