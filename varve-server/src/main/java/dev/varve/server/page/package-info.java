/** The routes of the web page. All of it works without scripts, which add live updates and keys. */
@NullMarked
package dev.varve.server.page;

import org.jspecify.annotations.NullMarked;
