package dev.landfall.catalog.manifest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.landfall.catalog.error.IntegrityException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Names and texts as one JSON object, the form in which side tables hold values whose columns vary.
 */
public final class TextMaps {
  private static final JsonFactory JSON = new JsonFactory();

  private TextMaps() {}

  public static String write(Map<String, String> texts) {
    StringWriter out = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(out)) {
      json.writeStartObject();
      for (Map.Entry<String, String> text : texts.entrySet()) {
        json.writeStringField(text.getKey(), text.getValue());
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString();
  }

  public static Map<String, String> read(String object) {
    Map<String, String> texts = new LinkedHashMap<>();
    try (JsonParser json = JSON.createParser(object)) {
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; ) {
        texts.put(name, json.nextTextValue());
      }
    } catch (IOException e) {
      throw new IntegrityException(
          "a side table holds a value that Landfall did not write: "
              + object
              + ". Roll it back to before that change.",
          e);
    }
    return texts;
  }
}
