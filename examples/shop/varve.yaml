timezone: Europe/Berlin
vars:
  vat: 0.19
  idle_minutes: 30  # A longer pause ends a session.
sources:
  bronze.orders:
    files: landing/orders_{date}.csv
    delivery: cdc
    key: order_id
    order_by: change_number
    columns:
      amount: {type: "decimal(10,2)"}
  bronze.customers:
    files: landing/customers_{date}.csv
    delivery: full
    key: customer_id
    expect:
      - {name: complete, max_drop: 20%}
  bronze.clicks:
    files: landing/clicks_{date}.json
    delivery: events
    event_time: clicked_at
    on_bad_row: quarantine
  bronze.countries:
    files: landing/countries.csv
    delivery: static
    key: country_code
