tables:
  crm.customers:
    source:
      path: landing
      order: name
      settle: 0s
    cdc: debezium
    key: id
    sequence-by: source.lsn    # the database's log position decides, not the order of arrival
