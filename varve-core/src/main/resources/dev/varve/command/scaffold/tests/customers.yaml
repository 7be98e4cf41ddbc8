# varve test runs each test in a lake of its own.
- name: only the newest export counts
  given:
    bronze.customers:
      2024-03-01: [{customer_id: 1, country: DE}, {customer_id: 2, country: FR}]
      2024-03-02: [{customer_id: 1, country: DE}, {customer_id: 2, country: de}]
  expect:
    gold.customers_by_country: [{country: de, customers: 2}]
