timezone: Europe/Berlin
sources:
  bronze.people: {files: "landing/people_{date}.csv", key: id, on_bad_row: quarantine, keep: {all: 3d}}
  bronze.teams: {files: "landing/teams_{date}.csv", delivery: delta, key: team, delete_when: closed}
  bronze.orders: {files: "landing/orders_{date}.csv", delivery: cdc, key: id}
  bronze.clicks: {files: "landing/clicks_{date}.csv", delivery: events, event_time: ts}
  bronze.countries: {files: landing/countries.csv, delivery: static}
