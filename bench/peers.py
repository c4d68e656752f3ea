"""The benchmark's work for PyIceberg and DuckDB: peers.py COMMAND ARGUMENT...

Each command imports only what it uses, since a peer's time is that of its whole process.
A digest is a count of rows and the sum of their hashes, so it does not depend on their order.
"""

import json
import os
import sys
from pathlib import Path

TABLE = "shop.orders"
COLUMNS = {
    "op": "varchar",
    "order_id": "bigint",
    "customer_id": "bigint",
    "order_date": "date",
    "status": "varchar",
    "country": "varchar",
    "quantity": "bigint",
    "amount": "double",
    "sku": "varchar",
    "note": "varchar",
    "updated_at": "timestamptz",
}
ROW_HASH = """hash(order_id, customer_id, order_date, status, country, quantity, amount, sku, note,
                   epoch_us(updated_at::timestamptz))"""
DIGEST = "count(*) || ' rows, checksum ' || sum(row_hash)"


def connect():
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
    return db


def open_catalog(warehouse):
    from pyiceberg.catalog.sql import SqlCatalog

    return SqlCatalog("default", uri=f"sqlite:///{warehouse}/catalog.db", warehouse=f"file://{warehouse}")


def files_in(folder):
    return sorted(str(path) for path in Path(folder).rglob("*") if path.is_file())


def literal(text):
    return "'" + str(text).replace("'", "''") + "'"


def reader(files, key_type="bigint"):
    """SQL that reads the files, with the types given so that no time goes to guessing them."""
    names = "[" + ", ".join(map(literal, files)) + "]"
    columns = COLUMNS | {"order_id": key_type}
    if files[0].endswith(".parquet"):
        return f"read_parquet({names})"
    if files[0].endswith(".jsonl"):
        return f"read_json({names}, format = 'newline_delimited', columns = {columns})"
    return f"""read_csv({names}, auto_detect = false, header = true, quote = '"', escape = '"', columns = {columns})"""


def versions():
    from importlib.metadata import version

    return f"PyIceberg {version('pyiceberg')}, DuckDB {version('duckdb')}"


def pyiceberg_append(folder, warehouse):
    import pyarrow as pa
    from pyarrow import csv

    arrow_types = {
        "varchar": pa.string(),
        "bigint": pa.int64(),
        "double": pa.float64(),
        "date": pa.date32(),
        "timestamptz": pa.timestamp("us", "UTC"),
    }
    options = csv.ConvertOptions(column_types={name: arrow_types[kind] for name, kind in COLUMNS.items()})
    rows = pa.concat_tables(csv.read_csv(file, convert_options=options) for file in files_in(folder))
    catalog = open_catalog(warehouse)
    catalog.create_namespace(TABLE.split(".")[0])
    catalog.create_table(TABLE, rows.schema).append(rows)


def duckdb_copy(folder, target):
    connect().execute(f"copy (from {reader(files_in(folder))}) to {literal(target)} (compression zstd)")


def convert(folder, target, extension):
    """Writes each CSV file again in another format, with the same modification time."""
    stamp = "strftime(updated_at, '%Y-%m-%dT%H:%M:%SZ')"
    select, options = {
        "jsonl": (f"* replace ({stamp} as updated_at)", "format json"),
        "csv.gz": (f"* replace ({stamp} as updated_at)", "format csv, compression gzip"),
        "parquet": ("*", "format parquet, compression zstd"),
    }[extension]
    db = connect()
    for file in files_in(folder):
        copy = Path(target, f"{Path(file).stem}.{extension}")
        db.execute(f"copy (select {select} from {reader([file])}) to {literal(copy)} ({options})")
        modified = os.stat(file).st_mtime
        os.utime(copy, (modified, modified))


def expected(dataset, key_type):
    """The digests of the base and of the table after each batch, worked out from the CSV files alone."""
    import duckdb

    # DuckDB's hash may change between releases.
    kept = Path(dataset, f"digests-{duckdb.__version__}.json")
    if not kept.exists():
        part = kept.with_suffix(".part")
        part.write_text(json.dumps(replay(Path(dataset), key_type)))
        part.rename(kept)
    return json.loads(kept.read_text())


def replay(dataset, key_type):
    db = connect()
    kept = f"order_id, op, updated_at, {ROW_HASH} as row_hash"
    db.execute(f"create table base as select {kept} from {reader(files_in(dataset / 'base'), key_type)}")
    db.execute("create table changes as from base limit 0")
    digests = [db.execute(f"select {DIGEST} from base").fetchone()[0]]
    for batch in files_in(dataset / "changes"):
        db.execute(f"insert into changes select {kept} from {reader([batch], key_type)}")
        live = """
            from base anti join changes using (order_id)
            union all
            (from (from base semi join changes using (order_id) union all from changes)
             qualify row_number() over (partition by order_id order by updated_at desc) = 1 and op <> 'D')"""
        digests.append(db.execute(f"select {DIGEST} from ({live})").fetchone()[0])
    return digests


def inspect_table(warehouse):
    """PyIceberg says which files are live, and DuckDB reads them, which is far quicker than a scan."""
    tasks = list(open_catalog(warehouse).load_table(TABLE).scan().plan_files())
    data = [local(task.file.file_path) for task in tasks]
    deletes = {local(file.file_path) for task in tasks for file in task.delete_files}
    return inspect_files(data, sorted(deletes))


def inspect_parquet(file):
    return inspect_files([file], [])


def inspect_files(data, deletes):
    rows = "read_parquet($data, filename = true, file_row_number = true, hive_partitioning = false) as data"
    files = {"data": data}
    if deletes:
        # Names are unique in a table, and engines spell the rest of a location differently.
        rows += """ anti join read_parquet($deletes, hive_partitioning = false) as gone
                    on gone.pos = data.file_row_number
                    and hash(parse_filename(gone.file_path)) = hash(parse_filename(data.filename))"""
        files["deletes"] = deletes
    digest = connect().execute(f"select {DIGEST} from (select {ROW_HASH} as row_hash from {rows})", files)
    return {"digest": digest.fetchone()[0], "files": len(data), "bytes": sum(map(os.path.getsize, data))}


def local(location):
    return location.removeprefix("file://").removeprefix("file:")


COMMANDS = {
    command.__name__: command
    for command in (versions, pyiceberg_append, duckdb_copy, convert, expected, inspect_table, inspect_parquet)
}

if __name__ == "__main__":
    print(json.dumps(COMMANDS[sys.argv[1]](*sys.argv[2:])))
