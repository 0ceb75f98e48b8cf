# Farm package
required: [insured_name, mailing_address, acreage]
fields: {acreage: the number of acres farmed}
rules:
  - id: equipment
    when: The insured has bought a tractor, combine or other machine.
    need:
      - {id: machine_serial, ask: the serial number of the machine}
      - {id: machine_price, ask: the price paid for the machine}
      - {id: machine_invoice, ask: a copy of the dealer's invoice}
  - id: visitors
    when: The farm is open to the public.
    say: Liability to visitors is excluded until we have endorsed it.
    need:
      - {id: visitor_count, ask: the expected number of visitors}
      - {id: opening_date, ask: the opening date}
      - {id: food_served, ask: whether food is served}
  - id: boarding
    when: The insured boards horses for other people.
    need:
      - {id: horse_count, ask: the number of horses boarded}
      - {id: boarding_fee, ask: the monthly boarding fee}
      - {id: boarding_contract, ask: a copy of the boarding agreement}
  - id: building
    when: A new farm building is being built.
    need:
      - {id: building_size, ask: the dimensions of the building}
      - {id: building_cost, ask: the cost of construction}
      - {id: builder, ask: the name of the builder}
      - {id: building_use, ask: what the building will be used for}
  - id: fire
    when: There has been a fire on the farm.
    need:
      - {id: fire_date, ask: the date of the fire}
      - {id: fire_cause, ask: the cause of the fire}
      - {id: fire_report, ask: a copy of the fire department's report}
  - id: custom_work
    when: The insured does spraying or harvesting for other farmers.
    need:
      - {id: custom_receipts, ask: the annual receipts from custom work}
  - id: workers
    when: The insured has hired employees.
    need:
      - {id: worker_count, ask: the number of employees}
      - {id: payroll, ask: the annual payroll}
      - {id: housed, ask: whether the employees live on the farm}
  - id: certificate
    when: The broker asks for a certificate of insurance.
    say: Certificates are issued by our service desk within two working days.
