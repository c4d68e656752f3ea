"""Reads shop.orders with PyIceberg: now, and as of a snapshot, a time and a tag. Run it in this folder."""

from pyiceberg.catalog.sql import SqlCatalog

table = SqlCatalog("default", uri="sqlite:///warehouse/catalog.db").load_table("shop.orders")
first, second = table.history()[:2]


def show(title, snapshot_id=None):
    rows = table.scan(snapshot_id=snapshot_id).to_arrow().to_pylist()
    print(title, sorted((row["order_id"], row["status"]) for row in rows))


show("now:     ")
show("snapshot:", first.snapshot_id)
show("time:    ", table.snapshot_as_of_timestamp(second.timestamp_ms).snapshot_id)
show("tag:     ", table.snapshot_by_name("training").snapshot_id)

# DuckDB needs no extension for the rows of a scan.
db = table.scan(snapshot_id=first.snapshot_id).to_duckdb("orders")
print("DuckDB:  ", db.sql("select status, count(*) from orders group by all").fetchall())
