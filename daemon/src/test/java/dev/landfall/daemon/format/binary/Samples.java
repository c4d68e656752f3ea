package dev.landfall.daemon.format.binary;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes files with each format's own library. */
record Samples(Path folder) {
  Path parquet(String fields, int rows, ObjIntConsumer<Group> fill) throws IOException {
    return parquet(fields, options -> options, rows, fill);
  }

  Path parquet(
      String fields,
      UnaryOperator<ExampleParquetWriter.Builder> options,
      int rows,
      ObjIntConsumer<Group> fill)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    Path file = fresh("parquet");
    try (ParquetWriter<Group> writer =
        options
            .apply(
                ExampleParquetWriter.builder(new LocalOutputFile(file))
                    .withConf(new Configuration(false))
                    .withType(schema))
            .build()) {
      for (int row = 0; row < rows; row++) {
        Group group = new SimpleGroup(schema);
        fill.accept(group, row);
        writer.write(group);
      }
    }
    return file;
  }

  /** The schema and the records, in Avro's JSON encoding, are written with single quotes. */
  Path avro(String schema, String codec, List<String> records) throws IOException {
    Schema parsed = new Schema.Parser().parse(schema.replace('\'', '"'));
    Path file = fresh("avro");
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .setCodec(CodecFactory.fromString(codec))
          .setSyncInterval(16_000)
          .create(parsed, file.toFile());
      GenericDatumReader<Object> reader = new GenericDatumReader<>(parsed);
      for (String record : records) {
        writer.append(
            reader.read(null, DecoderFactory.get().jsonDecoder(parsed, record.replace('\'', '"'))));
      }
    }
    return file;
  }

  Path orc(
      String schema,
      UnaryOperator<OrcFile.WriterOptions> options,
      int rows,
      ObjIntConsumer<ColumnVector[]> fill)
      throws IOException {
    TypeDescription type = TypeDescription.fromString(schema);
    Path file = fresh("orc");
    Configuration settings = new Configuration(false);
    try (RawLocalFileSystem disk = new RawLocalFileSystem()) {
      disk.initialize(file.getRoot().toUri(), settings);
      OrcFile.WriterOptions all =
          options.apply(OrcFile.writerOptions(settings).fileSystem(disk).setSchema(type));
      try (Writer writer = OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toUri()), all)) {
        VectorizedRowBatch batch = type.createRowBatch(Math.max(8, rows));
        for (; batch.size < rows; batch.size++) {
          fill.accept(batch.cols, batch.size);
        }
        writer.addRowBatch(batch);
      }
    }
    return file;
  }

  private Path fresh(String extension) {
    return folder.resolve(folder.toFile().list().length + "." + extension);
  }
}
