tables:
  shop.orders:
    source:
      path: landing
      order: name       # a checkout gives all files much the same time
      settle: 0s        # these files are complete; the default waits 2s for writers
    key: order_id
    sequence-by: updated_at
    cdc: {op-column: op}
    columns: {amount: "decimal(12,2)"}
    partition-by: month(order_date)
