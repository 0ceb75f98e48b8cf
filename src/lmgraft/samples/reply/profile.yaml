policy: H-20417
first_name: Irene
last_name: Calder
mailing_address: 14 Orchard Lane
