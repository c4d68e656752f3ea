tables:
  web.visits:
    source:
      path: landing
      order: name
      settle: 0s
    mode: replace-partitions    # a file replaces the days that it has rows for
    partition-by: day
