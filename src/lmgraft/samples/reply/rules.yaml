required: [first_name, mailing_address]
signature: |
  Kind regards,
  Personal Lines Underwriting
forms:
  Vacancy Questionnaire:
    fields: {q1: how often the dwelling is checked, q2: the type of heating, q3: remarks}
    mandatory: [q1, q2]
rules:
  - id: vacancy
    when: The dwelling is vacant.
    say: There is no coverage on the dwelling until we have reviewed these.
    need:
      - {id: vacancy_date, ask: the date the dwelling became vacant}
      - {id: questionnaire, ask: a completed Vacancy Questionnaire, form: Vacancy Questionnaire}
      - {id: photos, ask: front and back photos of the dwelling, photos: 2}
      - {id: plans, ask: the future plans for the dwelling}
    examples:
      fires: [The house is vacant., Nobody has lived there since May.]
      not: [The house is not vacant., The house next door is empty.]
  - id: estate
    when: The insured has died.
    need:
      - {id: executor_name, ask: the executor's full name}
      - {id: executor_address, ask: the executor's address}
    examples:
      fires: [Our client passed away last month.]
      not: [Our client is in hospital.]
  - id: monthly
    when: The broker asks about monthly payments.
    say: Monthly payments can start on any renewal date.
    examples:
      fires: ["Do you offer monthly payments?"]
      not: [She makes monthly payments.]
