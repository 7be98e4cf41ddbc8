vars:
  horizon: 3

sources:
  bronze.sales:
    python: fetch/sales.py
    delivery: events
    event_time: sold_at
    key: id
