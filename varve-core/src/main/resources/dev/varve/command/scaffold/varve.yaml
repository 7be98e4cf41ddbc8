# yaml-language-server: $schema=varve.schema.json
# Sources are tables that are loaded from files. Each file in models/ is a table that a query computes.
timezone: UTC
sources:
  bronze.customers:
    files: landing/customers_{date}.csv
    delivery: full  # Each file holds all customers as of its date.
    key: customer_id
