# Personal lines: homeowners, with the rules in French
required: [first_name, mailing_address, phone_number]
fields: {first_name: le prénom de l'assuré, mailing_address: l'adresse postale de l'assuré, phone_number: le numéro de téléphone de l'assuré}
rules:
  - id: vacancy
    when: Le logement est vacant.
    say: Le logement n'est pas couvert tant que nous n'avons pas examiné ces éléments.
    need:
      - {id: vacancy_date, ask: la date à laquelle le logement est devenu vacant}
      - {id: dwelling_photos, ask: deux photos du logement, photos: 2}
  - id: rental
    when: L'assuré loue le logement à des locataires.
    need:
      - {id: tenant_count, ask: le nombre de locataires}
      - {id: monthly_rent, ask: le loyer mensuel}
      - {id: lease, ask: une copie du bail}
  - id: dog
    when: L'assuré a un chien.
    need:
      - {id: dog_breed, ask: la race du chien}
  - id: wood_stove
    when: Le logement a un poêle à bois.
    need:
      - {id: stove_installer, ask: le nom de l'installateur du poêle}
      - {id: stove_report, ask: un rapport d'inspection du poêle}
  - id: renovation
    when: Le logement est en rénovation.
    need:
      - {id: renovation_cost, ask: le coût des travaux}
      - {id: completion_date, ask: la date de fin des travaux}
  - id: old_roof
    when: {field: roof_age, above: 20}
    need:
      - {id: roof_material, ask: le matériau de la toiture}
