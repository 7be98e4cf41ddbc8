- name: a visit across midnight is one session
  steps:
    - given:
        bronze.clicks:
          2020-06-29: [{customer_id: 1, clicked_at: 2020-06-29 23:50:00}]
      expect:
        gold.sessions: [{_slice: 2020-06-29, clicks: 1}]
    - given:
        bronze.clicks:
          2020-06-30:
            - {customer_id: 1, clicked_at: 2020-06-30 00:15:00}
            - {customer_id: 1, clicked_at: 2020-06-30 00:46:00}
      expect:
        gold.sessions:
          - {_slice: 2020-06-29, clicks: 2, ended_at: 2020-06-30 00:15:00}
          - {_slice: 2020-06-30, clicks: 1, ended_at: 2020-06-30 00:46:00}
