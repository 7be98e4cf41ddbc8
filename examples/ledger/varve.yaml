calendar:
  year_starts: april

sources:
  bronze.berlin:
    files: landing/berlin_{date}.csv
    delivery: events
    event_time: posted
    every: week
    columns: {account: string, amount: 'decimal(12,2)'}
  bronze.toronto:
    files: landing/toronto_{date}.csv
    delivery: events
    event_time: posted
    every: week
    columns: {account: string, amount: 'decimal(12,2)'}
  bronze.rates:
    files: landing/rates_{date:yyyy-MM}.csv
    key: currency
    every: month
    columns: {eur: 'decimal(9,4)'}
  bronze.accounts:
    files: landing/accounts_{date}.csv
    key: account
    every: sometimes
    columns: {account: string}

publish:
  auditors:
    tables: gold.months
    files: out/result_{date:yyyy-MM}.csv
    only: closed
    restate: version
