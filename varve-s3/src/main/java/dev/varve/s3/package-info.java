/** Lakes and landing files on S3, and on stores that speak its protocol. Commits and the writers' lease rest on conditional writes. */
@NullMarked
package dev.varve.s3;

import org.jspecify.annotations.NullMarked;
