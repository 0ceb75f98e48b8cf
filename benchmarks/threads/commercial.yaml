# Small commercial: property and general liability
required: [business_name, contact_name, mailing_address, annual_revenue]
forms:
  Liquor Liability Supplement:
    fields:
      ll1: the share of sales that comes from alcohol
      ll2: the closing time
      ll3: the training given to servers
      ll4: remarks
    mandatory: [ll1, ll2, ll3]
  Subcontractor Questionnaire:
    fields:
      sq1: the trades that are subcontracted
      sq2: the liability limit required of subcontractors
      sq3: whether written contracts are used
      sq4: remarks
    mandatory: [sq1, sq2, sq3]
rules:
  - id: new_location
    when: The business is opening a new location.
    say: The new location is not covered until it is shown on the policy.
    need:
      - {id: location_address, ask: the address of the new location}
      - {id: intended_use, ask: the intended use of the new location}
      - {id: building_photos, ask: two exterior photos of the building, photos: 2}
  - id: alcohol
    when: The business serves alcohol.
    say: Liquor liability is excluded unless it is added by endorsement.
    need:
      - {id: liquor_licence, ask: the liquor licence number}
      - {id: liquor_form, ask: a completed Liquor Liability Supplement, form: Liquor Liability Supplement}
  - id: subcontractors
    when: The business hires subcontractors.
    need:
      - {id: subcontract_cost, ask: the amount paid to subcontractors each year}
      - {id: subcontractor_form, ask: a completed Subcontractor Questionnaire, form: Subcontractor Questionnaire}
  - id: us_sales
    when: The business sells to customers in the United States.
    need:
      - {id: us_amount, ask: the annual amount of sales to the United States}
      - {id: us_products, ask: the products sold in the United States}
  - id: break_in
    when: The business has had a break-in.
    say: We will review the theft deductible once we have these.
    need:
      - {id: break_in_date, ask: the date of the break-in}
      - {id: loss_amount, ask: the amount of the loss}
      - {id: police_report, ask: a copy of the police report}
  - id: new_venture
    when: {field: years_in_business, below: 3}
    need:
      - {id: owner_experience, ask: the owner's years of experience in the industry}
      - {id: business_plan, ask: a copy of the business plan}
