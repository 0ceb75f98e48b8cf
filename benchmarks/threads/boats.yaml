# Small craft
required: [insured_name, home_port]
fields: {home_port: where the boat is kept}
rules:
  - id: purchase
    when: The insured has bought another boat.
    need:
      - {id: boat_price, ask: the purchase price}
      - {id: boat_length, ask: the length of the boat}
      - {id: top_speed, ask: the top speed of the boat}
      - {id: purchase_proof, ask: a copy of the purchase agreement}
  - id: skipper
    when: Another operator is to be added to the policy.
    need:
      - {id: skipper_birth, ask: the operator's date of birth}
      - {id: skipper_years, ask: the operator's years of experience}
      - {id: skipper_claims, ask: whether the operator has had any claims}
  - id: voyage
    when: The boat will sail to Florida, Cuba or Bermuda.
    say: The voyage is outside the cruising limits until we extend them.
    need:
      - {id: sailing_date, ask: the date of departure}
      - {id: return_date, ask: the date of return}
      - {id: crew_count, ask: the number of people on board}
  - id: damage
    when: The boat has been damaged.
    need:
      - {id: damage_date, ask: the date of the incident}
      - {id: repair_cost, ask: the estimated cost of repairs}
      - {id: injuries, ask: whether anyone was hurt}
  - id: engine
    when: The boat has a new engine.
    need:
      - {id: engine_power, ask: the horsepower of the engine}
      - {id: engine_serial, ask: the engine's serial number}
      - {id: installer, ask: who installed the engine}
  - id: hire
    when: The boat is chartered or rented to others.
    say: Hire for reward is not insured under this policy.
    need:
      - {id: hire_days, ask: the number of days of hire each year}
  - id: sale
    when: The boat has been sold.
    need:
      - {id: sale_date, ask: the date of the sale}
  - id: survey
    when: {field: hull_age, above: 25}
    need:
      - {id: survey, ask: a recent survey report}
