package dev.landfall.daemon.source.tree;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.SourceOptions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who signs in to a server: from the options, or else from the address. */
public record Account(@Nullable String user, @Nullable String password) {
  public static Account of(Address address, SourceOptions options) {
    if (address.host().isEmpty()) {
      throw new UsageException("The source " + address + " names no host.");
    }
    String user = options.text("user");
    String password = options.text("password");
    return new Account(
        user != null ? user : address.user(), password != null ? password : address.password());
  }

  public char @Nullable [] userChars() {
    return user == null ? null : user.toCharArray();
  }

  public char @Nullable [] passwordChars() {
    return password == null ? null : password.toCharArray();
  }

  @Override
  public String toString() {
    return "user " + Objects.requireNonNullElse(user, "anonymous");
  }
}
