package dev.landfall.catalog.merge;

/**
 * One way in which incoming rows change a table. Every mode is a record, so that it can travel to
 * executors.
 */
public sealed interface WriteOperation permits KeyedMerge, UnkeyedWrite, ReplacePartitions {}
