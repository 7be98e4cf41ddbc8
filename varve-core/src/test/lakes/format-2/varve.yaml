vars: {vat: 20}
sources:
  bronze.people: {files: "landing/people_{date}.csv", key: id, keep: {all: 2d}}
  bronze.clicks: {files: "landing/clicks/{date}/*.csv", delivery: events, event_time: ts}
  bronze.payments: {files: "landing/payments_{date}.csv", delivery: events, event_time: ts, key: id}
  bronze.drops: {files: "landing/drops*.csv", delivery: events, event_time: ts}
  bronze.stock: {files: landing/stock.csv}
publish:
  finance: {files: "out/takings_{date}.csv", tables: [takings]}
