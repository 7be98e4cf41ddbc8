- name: a cancelled order runs forward through the total
  steps:
    - given:
        bronze.countries: [{country_code: DE, country: Germany}]
        bronze.customers:
          2020-06-29: [{customer_id: 1, segment: retail, country_code: DE}]
        bronze.orders:
          2020-06-30: |
            op,change_number,order_id,customer_id,ordered_at,amount
            I,1,501,1,2020-06-29 09:00:00,40.00
            I,2,502,1,2020-06-29 10:00:00,2.50
            I,3,503,1,2020-06-30 11:00:00,10.00
      expect:
        gold.revenue_to_date: [{_slice: 2020-06-29, revenue: 42.50}, {_slice: 2020-06-30, revenue: 52.50}]
    - given:
        bronze.orders:
          2020-07-01: [{op: D, change_number: 4, order_id: 501}]
      expect:
        gold.revenue_to_date: [{_slice: 2020-06-29, revenue: 2.50}, {_slice: 2020-06-30, revenue: 12.50}]

- name: net revenue is without tax
  given:
    silver.sales:
      2020-06-29: [{segment: retail, amount: 100}, {segment: retail, amount: 19}]
  expect:
    gold.daily_revenue: [{revenue: 119, net_revenue: 100}]

- name: an order of an unknown customer is held back
  given:
    bronze.customers:
      2020-06-29: [{customer_id: 1}]
    bronze.orders:
      2020-06-29: [{op: I, change_number: 1, order_id: 501, customer_id: 2}]
  fails:
    silver.orders: known customer
