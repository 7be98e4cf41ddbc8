sources:
  bronze.products:
    files: landing/*.csv
    format: dms
    key: id
    # DMS writes no header, so each row takes the layout that has its number of fields.
    layouts:
      - columns: [id, name, price]
      - columns: [id, name, colour, price]
    columns:
      price: {type: "decimal(8,2)"}
