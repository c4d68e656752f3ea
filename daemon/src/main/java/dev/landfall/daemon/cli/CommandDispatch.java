package dev.landfall.daemon.cli;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.config.NameSuggestions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Finds the command that a command line names, and builds the parser of that one alone. */
record CommandDispatch(List<Commands.Entry> commands, Invocation invocation) {
  private static final Set<String> HELP = Set.of("-h", "--help", "help");
  private static final Set<String> VERSION = Set.of("-V", "--version");

  ExitCode run(List<String> args) {
    int at = commandIndex(args);
    List<String> rest = new ArrayList<>(args);
    if (at < args.size() && names().contains(args.get(at))) {
      return execute(rest.remove(at), rest);
    }
    if (args.contains("--once")) {
      return execute("run", rest);
    }
    if (args.stream().anyMatch(VERSION::contains)) {
      String version = Main.class.getPackage().getImplementationVersion();
      invocation.out().println("landfall " + Objects.requireNonNullElse(version, "(not packaged)"));
      return ExitCode.DONE;
    }
    if (args.size() > 1 && args.get(0).equals("help")) {
      return execute(args.get(1), List.of("--help"));
    }
    if (args.stream().anyMatch(HELP::contains)) {
      overview().usage(invocation.out());
      return ExitCode.DONE;
    }
    if (at < args.size()) {
      throw unknown(args.get(at));
    }
    throw new UsageException(
        "Name a command: " + String.join(", ", names()) + ". See landfall --help.");
  }

  /** Options may come before the command, as in {@code landfall -c my.yaml run}. */
  private static int commandIndex(List<String> args) {
    int at = 0;
    while (at < args.size() && args.get(at).startsWith("-")) {
      at += args.get(at).equals("-c") || args.get(at).equals("--config") ? 2 : 1;
    }
    return at;
  }

  private ExitCode execute(String name, List<String> args) {
    int index = names().indexOf(name);
    if (index < 0) {
      throw unknown(name);
    }
    Subcommand command = commands.get(index).factory().get();
    CommandLine parser = parser(command);
    parser.setCommandName("landfall " + name);
    try {
      parser.parseArgs(args.toArray(String[]::new));
    } catch (ParameterException e) {
      throw new UsageException(
          e.getMessage() + "." + suggestion(e) + " See landfall " + name + " --help.", e);
    }
    if (parser.isUsageHelpRequested()) {
      parser.usage(invocation.out());
      return ExitCode.DONE;
    }
    if (command.readOnly()) {
      invocation.shutdown().skipWaiting();
    }
    return command.run(invocation);
  }

  private static CommandLine parser(Object command) {
    // An argument that starts with @ is a name like any other, not a file of further arguments.
    CommandLine parser =
        new CommandLine(command).setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    parser
        .getCommandSpec()
        .addOption(
            OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build());
    return parser;
  }

  private static String suggestion(ParameterException e) {
    if (!(e instanceof UnmatchedArgumentException unmatched) || !unmatched.isUnknownOption()) {
      return "";
    }
    List<String> options =
        e.getCommandLine().getCommandSpec().options().stream()
            .map(OptionSpec::longestName)
            .toList();
    return " " + NameSuggestions.hint(unmatched.getUnmatched().get(0), options);
  }

  CommandLine overview() {
    CommandSpec spec = CommandSpec.create().name("landfall");
    spec.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Show the version.")
            .build());
    Map<String, String> exits = new LinkedHashMap<>();
    Arrays.stream(ExitCode.values())
        .forEach(exit -> exits.put(String.valueOf(exit.code), exit.meaning));
    spec.usageMessage()
        .customSynopsis(
            "landfall COMMAND [OPTIONS]",
            "       landfall --once [OPTIONS]    (short for: run --once)")
        .description(
            "Turns files that land in folders or object storage into Apache Iceberg tables, exactly once.")
        .exitCodeListHeading("Exit codes:%n")
        .exitCodeList(exits)
        .footer("See landfall COMMAND --help for a command's options.");
    CommandLine overview = parser(spec);
    commands.forEach(entry -> overview.addSubcommand(entry.name(), entry.factory().get()));
    return overview;
  }

  private UsageException unknown(String name) {
    return new UsageException(
        "There is no command " + name + ". " + NameSuggestions.hint(name, names()));
  }

  private List<String> names() {
    return commands.stream().map(Commands.Entry::name).toList();
  }
}
