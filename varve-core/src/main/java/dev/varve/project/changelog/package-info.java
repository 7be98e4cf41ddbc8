/** What a change log means: its key, its order, its deletes and its fresh starts. Each format that has rules of its own is one class here. */
@NullMarked
package dev.varve.project.changelog;

import org.jspecify.annotations.NullMarked;
