package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.read.Lake;
import dev.landfall.daemon.read.Reject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeFeedTest {
  @TempDir Path folder;

  @Test
  void anOperationColumnIsReadAndNotStored() {
    Lake lake = new Lake(folder, "key: id, sequence-by: seq, cdc: {op-column: op}");
    Lake.Loaded loaded =
        lake.csv("Op,id,seq,n\n+,1,1,5\nupdate,2,1,6\n-,3,,junk\nX,4,1,junk\nI,,1,junk\n");
    assertThat(lake.types()).isEqualTo("id long, seq long, n long");
    assertThat(loaded.rows).containsExactly("1|1|5", "2|1|6", "DELETE 3|null|null");
    assertThat(loaded.rejects).extracting(Reject::column).containsExactly("op", "id");
    assertThat(lake.csv("op,id,seq\nD,1,soon\nD,2,3\n").rejectedLines()).containsExactly(2L);
  }

  @Test
  void aFileThatLacksWhatMergingNeedsFails() {
    Lake lake = new Lake(folder, "key: id, sequence-by: seq, cdc: {op-column: op}");
    assertThat(lake.csv("op,seq\nI,1\n").failure).contains("no column id");
    assertThat(lake.json("{'op':'I','id':1}").failure).contains("no column seq");
    assertThat(lake.json("{'id':1,'seq':1}").failure).contains("no column op");
    assertThat(lake.json("{'op':'D','id':1}").rows).containsExactly("DELETE 1");
  }

  @Test
  void aFlagDeletes() {
    Lake lake = new Lake(folder, "key: id, cdc: {deleted-column: gone}");
    Lake.Loaded loaded = lake.csv("id,gone\n1,false\n2,TRUE\n3,\n4,y\n5,perhaps\n");
    assertThat(loaded.rows).containsExactly("1", "DELETE 2", "3", "DELETE 4");
    assertThat(loaded.rejectedLines()).containsExactly(6L);
  }

  @Test
  void onlyPartialUpdatesTellAbsentFromNull() {
    Lake lake = new Lake(folder, "key: id, partial-updates: true");
    lake.json("{'id':1,'a':'x','b':2,'c':3}");
    assertThat(lake.json("{'id':1,'a':'new'}", "{'id':1,'b':null}").rows)
        .containsExactly("1|new|absent|absent", "1|absent|null|absent");
  }

  @Test
  void debeziumEnvelopesAreOpened() {
    Lake lake = new Lake(folder, "key: id, cdc: debezium, sequence-by: [source.lsn, ts_ms]");
    Lake.Loaded loaded =
        lake.json(
            "{'op':'t','source':{'lsn':1},'ts_ms':5}",
            "{'op':'c','before':null,'after':{'id':1,'body':'long'},'source':{'lsn':2},'ts_ms':6}",
            "{'payload':{'op':'u','after':{'id':1,'body':'__debezium_unavailable_value'},'source':{'lsn':3},'ts_ms':7}}",
            "{'op':'d','before':{'id':1},'after':null,'source':{'lsn':4},'ts_ms':8}",
            "null",
            "{'schema':null,'payload':null}",
            "{'op':'d','before':null}",
            "{'id':1}");
    assertThat(lake.types()).isEqualTo("id long, body string, source_lsn long, ts_ms long");
    assertThat(loaded.rows)
        .containsExactly(
            "TRUNCATE null|null|1|5", "1|long|2|6", "1|absent|3|7", "DELETE 1|null|4|8");
    assertThat(loaded.rejectedLines()).containsExactly(7L, 8L);
  }

  @Test
  void debeziumsLogicalTypesBecomeRealOnes() {
    String fields =
        "{'field':'id','type':'int32'},"
            + "{'field':'sum','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},"
            + "{'field':'day','type':'int32','name':'io.debezium.time.Date'},"
            + "{'field':'at','type':'string','name':'io.debezium.time.ZonedTimestamp'},"
            + "{'field':'ts','type':'int64','name':'io.debezium.time.MicroTimestamp'},"
            + "{'field':'any','type':'struct','name':'io.debezium.data.VariableScaleDecimal'},"
            + "{'field':'xs','type':'array','items':{'type':'int64','name':'io.debezium.time.MicroTime'}}";
    String event =
        "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':["
            + fields
            + "]}]},'payload':{'op':'c','after':%s}}";
    Lake lake = new Lake(folder, "key: id, cdc: debezium");
    Lake.Loaded loaded =
        lake.json(
            event.formatted(
                "{'id':1,'sum':'+y4=','day':19783,'at':'2024-03-01T12:00:00+01:00','ts':null,'any':{'scale':1,'value':'Dw=='},'xs':[1000000]}"),
            event.formatted("{'id':2,'sum':'?'}"));
    assertThat(lake.types())
        .isEqualTo(
            "id int, sum decimal(38,2), day date, at timestamptz, ts timestamp, any double, xs list<time>");
    assertThat(loaded.rows)
        .containsExactly("1|-12.34|2024-03-01|2024-03-01T11:00Z|null|1.5|[00:00:01]");
    assertThat(loaded.rejects).extracting(Reject::column).containsExactly("sum");
  }

  @Test
  void dmsFilesWithoutAHeaderMayLeadWithOp() {
    Lake lake = new Lake(folder, "key: id, cdc: dms, format: {header: false, names: [id, v]}");
    assertThat(lake.load("LOAD00000001.csv", "1,a\n2,b\n").rows).containsExactly("1|a", "2|b");
    assertThat(lake.load("LOAD00000002.csv", "I,3,c\n").rows).containsExactly("3|c");
    assertThat(lake.load("20240301-120000000.csv", "U,1,c\nD,2,b\n").rows)
        .containsExactly("1|c", "DELETE 2|b");
  }

  @Test
  void aDmsChangeFileWithAHeaderMustHaveOp() {
    Lake lake = new Lake(folder, "key: ID, cdc: dms");
    assertThat(lake.load("LOAD00000001.csv", "ID,V\n1,a\n").rows).containsExactly("1|a");
    assertThat(lake.load("2024.csv", "Op,ID,V\nD,1,\n").rows).containsExactly("DELETE 1|null");
    assertThat(lake.load("2025.csv", "ID,V\n1,b\n").failure).contains("no column Op");
  }
}
