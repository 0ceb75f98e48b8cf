# Special events: liability and cancellation
required: [organizer_name, venue_address, event_date]
signature: |
  Best regards,
  Special Events Desk
rules:
  - id: liquor
    when: Alcohol will be sold or served at the event.
    say: Liquor liability is excluded unless the certificate shows it.
    need:
      - {id: permit_number, ask: the liquor permit number}
      - {id: servers_trained, ask: whether the servers are certified}
  - id: fireworks
    when: There will be fireworks or a bonfire at the event.
    need:
      - {id: fire_permit, ask: a copy of the fire permit}
      - {id: fire_distance, ask: the distance between the fire and the spectators}
  - id: inflatables
    when: The event will have a bouncy castle.
    need:
      - {id: supplier, ask: the name of the rental company}
      - {id: supplier_certificate, ask: a copy of the rental company's insurance certificate}
  - id: animals
    when: There will be live animals at the event.
    need:
      - {id: animal_count, ask: the number of animals}
      - {id: handwashing, ask: whether a handwashing station is provided}
  - id: postponed
    when: The event has been postponed.
    need:
      - {id: new_date, ask: the new date of the event}
      - {id: postponed_reason, ask: the reason for the postponement}
  - id: new_venue
    when: The event has moved to a different venue.
    need:
      - {id: venue_capacity, ask: the capacity of the new venue}
      - {id: venue_photos, ask: a photo of the building, photos: 1}
  - id: crowd
    when: {field: attendance, above: 2000}
    need:
      - {id: guards, ask: the number of security guards}
      - {id: emergency_plan, ask: a copy of the emergency plan}
