package dev.landfall.daemon.cli;

import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The manual page, in roff, from the same descriptions as {@code --help}. */
final class ManPage {
  private ManPage() {}

  static String of(CommandLine all) {
    StringBuilder page =
        new StringBuilder(
            ".TH LANDFALL 1\n.SH NAME\nlandfall \\- load landed files into Apache Iceberg tables\n.SH SYNOPSIS\n.B landfall\n.I COMMAND\n[OPTIONS]\n.SH DESCRIPTION\n");
    page.append(text(all.getCommandSpec().usageMessage().description())).append(".SH COMMANDS\n");
    all.getSubcommands().forEach((name, command) -> command(page, name, command.getCommandSpec()));
    page.append(".SH EXIT STATUS\n");
    Arrays.stream(ExitCode.values())
        .forEach(exit -> item(page, Integer.toString(exit.code), exit.meaning));
    page.append(".SH ENVIRONMENT\n");
    item(page, "LANDFALL_CONFIG", "The configuration file.");
    item(page, "LANDFALL_DEBUG", "1 adds stack traces and detail to the log.");
    item(page, "JAVA_HOME, JAVA_OPTS", "The JVM and its options.");
    return page.append(
            ".SH SEE ALSO\nThe settings and the rest of the manual are in /usr/share/doc/landfall, or beside bin/ in the tarball.\n")
        .toString();
  }

  private static void command(StringBuilder page, String name, CommandSpec command) {
    page.append(".SS ")
        .append(name)
        .append('\n')
        .append(text(command.usageMessage().description()));
    for (ArgSpec argument : command.args()) {
      String value = argument.arity().max() > 0 ? " " + argument.paramLabel() : "";
      item(
          page,
          argument instanceof OptionSpec option
              ? String.join(", ", option.names()) + value
              : argument.paramLabel(),
          argument.description());
    }
  }

  private static void item(StringBuilder page, String term, String... description) {
    page.append(".TP\n.B ").append(text(term)).append(text(description));
  }

  private static String text(String... lines) {
    return "\\&" + String.join(" ", lines).replace("\\", "\\e").replace("-", "\\-") + "\n";
  }
}
