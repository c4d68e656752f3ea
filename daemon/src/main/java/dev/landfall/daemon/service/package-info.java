/**
 * The daemon: tables polled side by side, and what an operator sees of them through systemd, HTTP
 * and a webhook.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.service;

import org.jspecify.annotations.NullMarked;
