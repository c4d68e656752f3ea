package dev.landfall.daemon.source.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.servers.S3Server;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.SourceContract;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class S3SourceTest extends SourceContract {
  private S3Server server;
  private String bucket;

  @Override
  protected void start() throws Exception {
    server = closeAtEnd(new S3Server());
    relay = server.relay();
    bucket = server.newBucket();
  }

  @Override
  protected String address(String path) {
    return "s3://" + bucket + "/" + testFolder + "/" + path;
  }

  @Override
  protected Map<String, String> options() {
    return server.options();
  }

  @Override
  protected void put(String path, byte[] content) {
    server.put(bucket, testFolder + "/" + path, content);
  }

  @Override
  protected void remove(String path) {
    server.delete(bucket, testFolder + "/" + path);
  }

  @Override
  protected String missingRoot() {
    return "s3://absent/in";
  }

  @Test
  void listsPageAfterPage() throws IOException {
    put("in/folder/", "");
    String page =
        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>%s/in/0.csv</NextContinuationToken><Contents><Key>%s/in/0.csv</Key><Size>1</Size><ETag>e</ETag><LastModified>2020-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>";
    relay.answer("GET (?!.*continuation-token)", 200, page.formatted(testFolder, testFolder));
    assertThat(list(source)).containsOnlyKeys("0.csv", "a.csv");
  }

  @Test
  void leapsOverTheRestOfAFolderThatIsNotEntered() throws IOException {
    put("in/_log/2.json", "not wanted");
    String page =
        "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken><Contents><Key>%s/in/_log/1.json</Key><Size>1</Size></Contents></ListBucketResult>";
    relay.answer("GET (?!.*start-after)", 200, page.formatted(testFolder));
    relay.takeRequests();
    List<String> seen = new ArrayList<>();
    source.list(folder -> false, file -> seen.add(file.path()));
    assertThat(seen).containsExactly("a.csv");
    assertThat(relay.takeRequests()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fir", "first, and more when unpacked"})
  void aReplyOfAnotherLengthThanListedFailsTheFile(String body) {
    SourceFile file = listed("a.csv");
    for (String framed :
        List.of(
            "Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n",
            "Content-Length: %d\r\n\r\n%s")) {
      relay.answer(
          "GET ",
          "HTTP/1.1 200 OK\r\nConnection: close\r\nETag: \"%s\"\r\n".formatted(file.token())
              + framed.formatted(body.length(), body));
      assertThatThrownBy(() -> read(source, file))
          .isInstanceOf(UnreadableFileException.class)
          .hasMessageContaining("lists it with 5 bytes");
    }
  }

  @Test
  void anAnswerThatIsNoListingIsNotAnEmptyOne() {
    relay.answer("GET ", 200, "<html><body>Welcome</body></html>");
    assertThatThrownBy(() -> list(source))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("s3.endpoint");
  }

  @Test
  void aListingAndAReadAreOneRequestEach() {
    relay.takeRequests();
    assertThat(contents(source)).containsOnly(entry("a.csv", "first"));
    assertThat(relay.takeRequests())
        .satisfiesExactly(
            list -> assertThat(list).contains("list-type=2"),
            get -> assertThat(get).startsWith("GET ").endsWith("/in/a.csv"));
  }

  @ParameterizedTest
  @CsvSource({"InvalidObjectState, archive tier", "AccessDenied, s3:GetObject"})
  void aWithheldObjectFailsAlone(String code, String hint) throws IOException {
    put("in/b.csv", "second");
    relay.answer("GET \\S+/a.csv", 403, error(code));
    assertThatThrownBy(() -> read(source, listed("a.csv")))
        .isInstanceOf(UnreadableFileException.class)
        .hasMessageContaining(hint);
    assertThat(text(source, listed("b.csv"))).isEqualTo("second");
  }

  @ParameterizedTest
  @CsvSource({"403, AccessDenied", "400, ExpiredToken", "404, NoSuchBucket", "500, InternalError"})
  void aRefusalOfEverythingIsAnOutage(int status, String code) {
    SourceFile file = listed("a.csv");
    relay.answer("GET ", status, error(code));
    assertThatThrownBy(() -> read(source, file))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining(bucket);
  }

  @Test
  void aWrongSecretIsExplainedAndNotShown() {
    assertThatThrownBy(
            () -> list(open(address("in"), with("s3.secret-access-key", "hunter2hunter2"))))
        .isInstanceOf(OutageException.class)
        .hasMessageContainingAll(bucket, "secret key is wrong")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aSilentServerTimesOut() {
    relay.goSilent();
    assertThatThrownBy(
            () -> list(open(address("in"), with("http-client.apache.socket-timeout-ms", "50"))))
        .isInstanceOf(OutageException.class)
        .hasMessageContaining("timed out");
  }

  @Test
  void aMoveThatWasCutShortIsFinishedWithoutASecondCopy() {
    SourceFile file = listed("a.csv");
    relay.answer("DELETE ", 403, error("AccessDenied"));
    assertThatThrownBy(() -> source.move(file, address("done")))
        .isInstanceOf(OutageException.class);
    relay.restore();
    source.move(file, address("done"));
    assertThat(list(source)).isEmpty();
    assertThat(contents(open(address("done"), options()))).containsOnly(entry("a.csv", "first"));
  }

  @Test
  void aLargeObjectMovesInPartsToAnotherBucket() throws IOException {
    byte[] content = randomBytes(6 << 20);
    put("in/large", content);
    String other = server.newBucket();
    try (Bucket from = new Bucket(Address.parse(address("in")), options())) {
      new ObjectRemoval(from, listed("large")).moveBelow(Address.parse("s3://" + other), 5 << 20);
    }
    assertThat(Arrays.mismatch(server.get(other, "large"), content)).isEqualTo(-1);
    assertThat(list(source)).containsOnlyKeys("a.csv");
  }

  private static String error(String code) {
    return "<Error><Code>" + code + "</Code><Message>Refused</Message></Error>";
  }
}
