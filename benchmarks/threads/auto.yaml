# Personal lines: automobile
required: [first_name, mailing_address, date_of_birth, email_address]
forms:
  Business Use Declaration:
    fields:
      bu1: the kilometres driven for business each year
      bu2: the goods or equipment carried
      bu3: the radius of operation
      bu4: remarks
    mandatory: [bu1, bu2, bu3]
  Accident Statement:
    fields:
      ac1: the place of the accident
      ac2: who was driving
      ac3: whether anyone was injured
      ac4: the names of witnesses
    mandatory: [ac1, ac2, ac3]
rules:
  - id: new_driver
    when: A driver is being added to the policy.
    say: The new driver is not listed until we confirm it in writing.
    need:
      - {id: driver_name, ask: the full name of the new driver}
      - {id: licence_number, ask: the new driver's licence number}
      - {id: licence_date, ask: the date the new driver was first licensed}
  - id: new_vehicle
    when: The insured has bought another vehicle.
    need:
      - {id: vin, ask: the vehicle identification number (VIN)}
      - {id: purchase_price, ask: the purchase price}
      - {id: bill_of_sale, ask: a copy of the bill of sale}
  - id: business_use
    when: The vehicle is used for business.
    say: Business use is excluded until the policy has been endorsed.
    need:
      - {id: company_name, ask: the name of the company the vehicle is used for}
      - {id: business_form, ask: a completed Business Use Declaration, form: Business Use Declaration}
  - id: accident
    when: The insured vehicle has been in an accident.
    say: This message does not open a claim.
    need:
      - {id: accident_date, ask: the date of the accident}
      - {id: accident_form, ask: a completed Accident Statement, form: Accident Statement}
      - {id: vehicle_photos, ask: two photos of the vehicle, photos: 2}
  - id: modified
    when: The vehicle has been modified.
    need:
      - {id: modification_cost, ask: the cost of the modifications}
      - {id: shop_name, ask: the name of the shop that did the work}
  - id: lapse
    when: {field: prior_insurance, is: lapsed}
    need:
      - {id: lapse_reason, ask: the reason for the lapse in insurance}
      - {id: experience_letter, ask: a letter of experience from the previous insurer}
