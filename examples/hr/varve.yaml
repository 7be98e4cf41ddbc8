timezone: Europe/Berlin
sources:
  bronze.employees:
    description: The HR system's nightly export of all employees.
    files: landing/employees_{date}.csv
    delivery: full
    key: employee_id
    columns:
      salary: {type: "decimal(10,2)"}
  bronze.departments:
    files: landing/departments_{date}.csv
    delivery: full
    key: department_code
