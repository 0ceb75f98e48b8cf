# Trucking: owner-operators and small fleets
required: [carrier_name, garaging_address, operating_radius]
fields:
  garaging_address: the address where the trucks are parked overnight
signature: |
  Regards,
  Fleet Underwriting
forms:
  Dangerous Goods Supplement:
    fields: {dg1: the classes of goods carried, dg2: the largest quantity on one load, dg3: remarks}
    mandatory: [dg1, dg2]
rules:
  - id: new_unit
    when: The insured has bought or leased another truck.
    need:
      - {id: unit_vin, ask: the VIN of the truck}
      - {id: unit_value, ask: the value of the truck}
  - id: new_driver
    when: The insured has hired a new driver.
    need:
      - {id: driver_dob, ask: the driver's date of birth}
      - {id: driver_years, ask: the driver's years of commercial driving experience}
      - {id: abstract, ask: a copy of the driver's abstract}
  - id: dangerous
    when: The insured will haul fuel, explosives or chemicals.
    say: Dangerous goods are excluded until we have endorsed the policy.
    need:
      - {id: dg_form, ask: a completed Dangerous Goods Supplement, form: Dangerous Goods Supplement}
  - id: border
    when: The trucks will travel to the United States or Mexico.
    need:
      - {id: border_share, ask: the percentage of mileage outside Canada}
      - {id: dot_number, ask: the USDOT number}
  - id: reefer
    when: The insured hauls refrigerated goods.
    need:
      - {id: reefer_age, ask: the age of the refrigeration unit}
      - {id: reefer_service, ask: a copy of the last service report}
  - id: collision
    when: A truck has been in an accident.
    need:
      - {id: accident_date, ask: the date of the accident}
      - {id: injuries, ask: whether anyone was injured}
      - {id: damage_photos, ask: two photos of the truck, photos: 2}
  - id: new_carrier
    when: {field: years_operating, below: 2}
    need:
      - {id: contract, ask: a copy of the main hauling contract}
