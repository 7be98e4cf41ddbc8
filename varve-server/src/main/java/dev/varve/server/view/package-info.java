/** What the page shows, worked out from the API. The templates in {@code src/main/jte} escape it and lay it out. */
@NullMarked
package dev.varve.server.view;

import org.jspecify.annotations.NullMarked;
