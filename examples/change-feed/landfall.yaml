tables:
  crm.customers:
    source:
      path: landing
      order: name
      settle: 0s
    cdc: debezium    # the database's log position decides, not the order of arrival
    key: id
