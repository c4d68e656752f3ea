tables:
  shop.prices:
    source:
      path: landing
      pattern: prices-{as_of}.csv    # the date in the name becomes a column
      order: name
      settle: 0s
    mode: mirror                     # each file is the whole table
    key: sku
    sequence-by: as_of
    history: true
    columns: {price: "decimal(8,2)"}
