package dev.landfall.catalog.error;

/**
 * Marks an exception that is about the rows themselves, so that trying again or elsewhere would not
 * help.
 */
public interface DataError {}
