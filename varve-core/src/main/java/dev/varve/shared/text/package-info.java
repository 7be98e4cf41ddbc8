/** Small tools for text: JSON, hashes, environment variables, and the phrases that messages are made of. */
@NullMarked
package dev.varve.shared.text;

import org.jspecify.annotations.NullMarked;
