/** The values of {@code mode}: what a delivery says about the rows that are stored. */
@NullMarked
package dev.landfall.daemon.mode;

import org.jspecify.annotations.NullMarked;
