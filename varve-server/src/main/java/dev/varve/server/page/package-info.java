/** The web page. These classes work out what is shown, and the templates in {@code src/main/jte} escape and lay it out. */
@NullMarked
package dev.varve.server.page;

import org.jspecify.annotations.NullMarked;
