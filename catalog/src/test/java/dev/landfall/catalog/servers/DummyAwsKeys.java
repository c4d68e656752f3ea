package dev.landfall.catalog.servers;

import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** For {@code client.credentials-provider}, so that no test looks for real credentials. */
public interface DummyAwsKeys extends AwsCredentialsProvider {
  static AwsCredentialsProvider create() {
    return StaticCredentialsProvider.create(
        AwsBasicCredentials.create(S3Server.KEY, S3Server.SECRET));
  }
}
