tables:
  shop.orders:
    source: {path: ../orders/landing, order: name, settle: 0s}
    key: order_id
    sequence-by: updated_at
    cdc: {op-column: op}
    batch: {max-files: 1}   # a snapshot for each file
