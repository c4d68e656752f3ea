package dev.landfall.daemon.load;

/** One parcel on its way through a batch. */
final class ParcelJob extends InputUnit {
  final transient Parcel parcel;

  ParcelJob(int place, Parcel parcel) {
    super(place);
    this.parcel = parcel;
  }

  @Override
  boolean arrives() {
    return parcel.role().arrives();
  }
}
