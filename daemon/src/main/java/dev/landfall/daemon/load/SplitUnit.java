package dev.landfall.daemon.load;

/** One split on its way through a batch. */
final class SplitUnit extends InputUnit {
  final transient UpstreamSplit split;

  SplitUnit(int place, UpstreamSplit split) {
    super(place);
    this.split = split;
  }

  @Override
  boolean arrives() {
    return split.role().arrives();
  }
}
