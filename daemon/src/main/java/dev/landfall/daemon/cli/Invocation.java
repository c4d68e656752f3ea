package dev.landfall.daemon.cli;

import java.io.PrintWriter;
import java.util.Map;

/** What a command gets from its process. Results go to {@code out}; all else is logged. */
record Invocation(Map<String, String> environment, PrintWriter out, Shutdown shutdown) {}
