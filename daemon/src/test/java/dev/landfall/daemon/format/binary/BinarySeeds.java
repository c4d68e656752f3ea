package dev.landfall.daemon.format.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.orc.CompressionKind;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Small files of the binary formats, for a fuzzer to start from. */
public final class BinarySeeds {
  private BinarySeeds() {}

  public static List<byte[]> parquet(Path folder) throws IOException {
    List<byte[]> files = new ArrayList<>();
    for (WriterVersion version : WriterVersion.values()) {
      for (CompressionCodecName codec :
          List.of(CompressionCodecName.UNCOMPRESSED, CompressionCodecName.SNAPPY)) {
        files.add(
            Files.readAllBytes(
                new Samples(folder)
                    .parquet(
                        "required int32 day (DATE); optional binary s (STRING); repeated group g { optional int64 n (DECIMAL(12,2)); required boolean b; } optional double x;",
                        options ->
                            options
                                .withWriterVersion(version)
                                .withCompressionCodec(codec)
                                .withPageWriteChecksumEnabled(false),
                        6,
                        (group, row) ->
                            group
                                .append("day", row)
                                .append("s", "v" + row % 2)
                                .addGroup("g")
                                .append("n", 7L * row)
                                .append("b", true))));
      }
    }
    return files;
  }

  public static List<byte[]> avro(Path folder) throws IOException {
    String schema =
        """
        {'type':'record','name':'r','fields':[{'name':'d','type':{'type':'int','logicalType':'date'}},
        {'name':'s','type':['null','string']},{'name':'m','type':{'type':'map','values':{'type':'array','items':'double'}}},
        {'name':'e','type':{'type':'enum','name':'e','symbols':['A','B']}},
        {'name':'n','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}}]}
        """;
    List<byte[]> files = new ArrayList<>();
    for (String codec : List.of("null", "deflate", "snappy", "zstandard")) {
      files.add(
          Files.readAllBytes(
              new Samples(folder)
                  .avro(
                      schema,
                      codec,
                      Collections.nCopies(
                          3, "{'d':1,'s':{'string':'x'},'m':{'k':[1.5]},'e':'B','n':'a'}"))));
    }
    return files;
  }

  public static List<byte[]> orc(Path folder) throws IOException {
    List<byte[]> files = new ArrayList<>();
    for (CompressionKind codec : List.of(CompressionKind.NONE, CompressionKind.ZLIB)) {
      files.add(
          Files.readAllBytes(
              new Samples(folder)
                  .orc(
                      "struct<d:date,s:string,l:array<int>,t:timestamp,x:double>",
                      options -> options.compress(codec),
                      6,
                      (columns, row) -> {
                        ((LongColumnVector) columns[0]).vector[row] = row;
                        ((BytesColumnVector) columns[1])
                            .setRef(row, "ab".getBytes(UTF_8), row % 2, 1);
                        ListColumnVector list = (ListColumnVector) columns[2];
                        list.offsets[row] = list.childCount++;
                        list.lengths[row] = 1;
                      })));
    }
    return files;
  }
}
