/**
 * The one way in which anything is committed, and the cursor that says how far a table has got.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.commit;

import org.jspecify.annotations.NullMarked;
