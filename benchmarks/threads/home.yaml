# Personal lines: homeowners
required: [first_name, mailing_address, phone_number]
forms:
  Vacancy Questionnaire:
    fields:
      vq1: how often the dwelling is checked
      vq2: the type of heating
      vq3: whether the water is shut off
      vq4: remarks
    mandatory: [vq1, vq2, vq3]
  Wood Stove Questionnaire:
    fields:
      ws1: the make and model of the stove
      ws2: who installed the stove
      ws3: the date the chimney was last swept
      ws4: remarks
    mandatory: [ws1, ws2, ws3]
rules:
  - id: vacancy
    when: The dwelling is vacant.
    say: There is no coverage on the dwelling until we have reviewed these.
    need:
      - {id: vacancy_date, ask: the date the dwelling became vacant}
      - {id: vacancy_form, ask: a completed Vacancy Questionnaire, form: Vacancy Questionnaire}
      - {id: dwelling_photos, ask: front and back photos of the dwelling, photos: 2}
  - id: rental
    when: The insured rents out all or part of the dwelling.
    say: The tenants' belongings are not covered by this policy.
    need:
      - {id: tenant_count, ask: the number of tenants}
      - {id: monthly_rent, ask: the monthly rent}
      - {id: lease, ask: a copy of the signed lease}
  - id: dog
    when: The insured has a dog.
    need:
      - {id: dog_breed, ask: the breed of the dog}
      - {id: bite_history, ask: the dog's bite history}
  - id: wood_stove
    when: The dwelling has a wood stove.
    say: The stove must not be used until we have approved it.
    need:
      - {id: stove_form, ask: a completed Wood Stove Questionnaire, form: Wood Stove Questionnaire}
      - {id: stove_report, ask: a stove inspection report}
  - id: renovation
    when: The dwelling is being renovated.
    need:
      - {id: renovation_cost, ask: the cost of the renovation}
      - {id: contractor_name, ask: the name of the contractor}
      - {id: completion_date, ask: the date the work is expected to finish}
  - id: old_roof
    when: {field: roof_age, above: 20}
    need:
      - {id: roof_material, ask: the roofing material}
      - {id: roof_report, ask: a roof inspection report}
