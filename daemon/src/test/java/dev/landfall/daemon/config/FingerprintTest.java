package dev.landfall.daemon.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fingerprints are stored, so the values that release 0.1.0 gave must stay. */
class FingerprintTest extends ConfigFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1f1f8eb5bdd64999b10672a5655e3c32 | key: null
          495c63649c432554c0cfabea2027f356 | key: id, cdc: debezium
          a91afc670ccbc7c27576da7ff7da026b | key: id, cdc: dms, format: {header: false, names: [id, v]}
          bc217137d1bc7224c533bb01af437ef9 | mode: replace-partitions, partition-by: [month(day), "bucket(4, id)"], write: copy-on-write, format-version: 3, properties: {b: "1", a: "2"}
          5bd79fe68b8d9c0b48eb5eadeb93e401 | mode: mirror, key: id, history: true, source: {path: landing, delivery: folder, ready-marker: _SUCCESS, order: name, on-change: fail}
          9fd4f807b5d745cc19e045a97cfa1dc8 | source: {path: landing, include: "*.csv", exclude: [a, b], pattern: "{day}.csv", on-change: append, on-remove: delete-rows, duplicates: load, follow-links: true}
          e8e50cba9861e4655ec3dba64ed28f55 | source: {path: landing, after-load: {move-to: done}}, rename: {a: b}, new-columns: fail, columns: {n: "decimal(9,2) not null", s: "struct<a: list<int>>"}
          33c501ccb1ca784094b761be16d02c10 | format: {type: csv, delimiter: ";", quote: "'", escape: "^", comment: "#", encoding: windows-1252, skip-rows: 2, skip-footer: 1, short-rows: pad, trim: false, nulls: [NA], decimal-mark: ",", date-order: dmy, time-zone: Europe/Oslo, infer-types: false}
          4f76846eccbb95861b75f9a5406d1edf | key: [a, b], sequence-by: at, ties: first, cdc: {op-column: op}, deletes: soft, update-columns: [v], watermark: {column: at, overlap: 1h, late: skip, per: a}
          a07e5887453449524e79bf9f2059f550 | key: id, partial-updates: true, cdc: {deleted-column: gone}, transform: select * from rows, checks: {ok: n > 0}, max-rejects: 5%, on-failure: continue, guards: {max-deleted: 10%, max-updated: 50%, row-count-swing: 3}
          8b7b0402ac05de3145feab63da25cd83 | format: {type: xlsx, sheet: Data}, watermark: {column: n, late: reject}
          ab21369444fe1cc1bb4250128eaa323c | format: {records: /data/rows}, source: {path: landing, after-load: delete}
          """)
  void releasedSettingsKeepTheirFingerprint(String fingerprint, String settings) {
    assertThat(table(settings).fingerprint()).isEqualTo(fingerprint);
  }

  @Test
  void releasedDerivedTablesKeepTheirFingerprint() {
    Config config =
        load(
            """
            tables:
              db.t: {source: landing}
              db.copy: {from: db.t}
              db.sum: {from: db.t, key: g, sql: "select g, sum(n) as n from rows group by all", refresh-by: {g: g}}
            """);
    assertThat(config.tables().stream().skip(1).map(TableConfig::fingerprint))
        .containsExactly("fd4baeb7949c110269f6888d577121c7", "bf3fbd5bea8e431905bf878129d0b851");
  }
}
