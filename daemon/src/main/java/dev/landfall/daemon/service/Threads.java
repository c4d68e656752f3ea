package dev.landfall.daemon.service;

/** Starts the service's threads, none of which keeps the process alive. */
final class Threads {
  private Threads() {}

  static Thread start(String name, Runnable work) {
    Thread thread = named(name, work);
    thread.start();
    return thread;
  }

  static Thread named(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
