/** Tells how a new version of a file relates to the rows that its last one left in the table. */
@NullMarked
package dev.landfall.daemon.compare;

import org.jspecify.annotations.NullMarked;
