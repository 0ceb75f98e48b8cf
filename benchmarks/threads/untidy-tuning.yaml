- id: farm-01
  rules: farm
  profile: {insured_name: Hendrik Dykstra, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Dykstra F-2210 add unit
  thread:
  - from: broker
    text: |
      Morning,

      Henk picked up a used JD 6155R at the auction Sat., s/n 1L06155RKH884102, paid 118k. Pls add w/ AgriCredit as lienholder. Is it covered in the meantime?

      thx
      Carol
  asks: [machine_invoice]
  answers: {lienholder: '', meantime: 30 days}

- id: farm-02
  rules: farm
  profile: {insured_name: Maple Hollow Farms, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: 'FW: pumpkins'
  thread:
  - from: broker
    text: |
      See below, what do you need?

      Omar

      ---------- Forwarded message ---------
      From: Tess Yoder <tess@example.net>
      Date: 4 August 2025 19:40
      Subject: pumpkins

      Hi Omar, we're doing a pick-your-own patch and corn maze this fall, gates open Sept 20. Hoping for 3,000 or so people over the season. No food, just bottled water.
      Tess
  asks: []
  complete: false

- id: farm-03
  rules: farm
  profile: {insured_name: Ruth Amsel, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Amsel - horses
  thread:
  - from: broker
    text: |
      Hi,

      At renewal Ruth mentioned she's got 5 outside horses in the barn now, owners pay her $450/mo each. Handshake deal, nothing in writing yet. Her own two mares are still there too.

      Paul
  asks: [boarding_contract]

- id: farm-04
  rules: farm
  profile: {insured_name: Lindgren Bros, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Lindgren new shed
  thread:
  - from: broker
    text: |
      Hi Bo,

      They're putting up a 60x120 pole shed for machinery storage, Northway Structures is doing it. Don't have the $ figure yet, will chase. Are the trusses covered while they sit in the yard?

      Mei
  asks: [building_cost]
  answers: {trusses: '$15,000'}

- id: farm-05
  rules: farm
  profile: {insured_name: Gus Pelletier, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Pelletier F-1187
  thread:
  - from: broker
    text: |
      Hello,

      Gus sold the old combine last month so take it off the schedule. He's not replacing it, the neighbour will do his harvesting from now on. Any refund?

      Ian
  asks: []
  answers: {take it off: '', refund: ''}

- id: farm-06
  rules: farm
  profile: {insured_name: Okoro Orchards, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Okoro - staff
  thread:
  - from: broker
    text: |
      Hi,

      Okoros have taken on some help for picking season.

      Lia
  - from: underwriter
    text: |
      Hi Lia,

      Please let us have:
      1. the number of employees
      2. the annual payroll
      3. whether the employees live on the farm

      Bo
  - from: broker
    text: |
      Bo - 6 guys, roughly 85k total, and yes they're in the bunkhouse.

      Lia
  asks: []

- id: farm-07
  rules: farm
  profile: {insured_name: Wes Tarrant, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Tarrant
  thread:
  - from: broker
    text: |
      Wes's dairy barn is burning right now, fire trucks on site, cattle still inside. Call my cell ASAP.

      Deb
  asks: [fire_cause, fire_report]
  outcome: urgent
  answers: {Call my cell: ''}

- id: farm-08
  rules: farm
  profile: {insured_name: Anja Roos, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Roos F-3305 COI
  thread:
  - from: broker
    text: |
      Hi team,

      Need a cert of insurance for the co-op by end of month. Also what's the deductible on tractor glass? Nothing broken, she's just asking.

      Thanks,
      Noel
  asks: []
  answers: {glass: $250, cert: two working days}

- id: farm-09
  rules: farm
  profile: {insured_name: Sam Whitcombe, mailing_address: 'RR 2, Ashgrove', acreage: ''}
  subject: Whitcombe renewal notes
  thread:
  - from: broker
    text: |
      Notes from farm visit:
      - up to 640 ac now, rented the Miller place
      - sprays for 3 neighbours, brings in about $22k/yr
      - no hired help, just him + his son
      - small baler fire back on July 9, seized bearing, he put it out himself
      - no public on site

      Kit
  asks: [fire_report]

- id: farm-10
  rules: farm
  profile: {insured_name: Ida Brandt, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: 'Re: Brandt hay'
  thread:
  - from: broker
    text: |
      What is the limit on hay stored outside?
  - from: underwriter
    text: |
      Hello,

      Hay in the open is limited to $20,000 a stack.

      Bo
  - from: broker
    text: |
      Perfect, thanks Bo!

      Jo
  asks: []
  outcome: no_reply

- id: farm-11
  rules: farm
  profile: {insured_name: Cole Nystrom, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Nystrom - thinking ahead
  thread:
  - from: broker
    text: |
      Hi,

      Cole is kicking tires on a new combine but probably won't buy until next yr. The farm down the road had a shop fire and now he's nervous: is his livestock covered for lightning? And can he split the premium in two?

      Ava
  asks: []
  answers: {lightning: lightning, split: two instalments}

- id: farm-12
  rules: farm
  profile: {insured_name: Birchbank Dairy, mailing_address: 'RR 2, Ashgrove', acreage: 400}
  subject: Birchbank changes
  thread:
  - from: broker
    text: |
      Hi Bo,

      2 things. New Kubota skid steer delivered Tues, invoice attached. And they've hired a FT herdsman at $52,000, he commutes from town.

      Regards,
      Tom
    documents:
    - {name: inv_8841.pdf, text: 'Valley Equipment Ltd. Invoice 8841. Sold to Birchbank Dairy. Kubota SSV75 skid steer. Serial no. KBC75A20931. Total $61,900.'}
  asks: []

- id: boats-01
  rules: boats
  profile: {insured_name: Nils Aker, home_port: Gull Bay, hull_age: 9}
  subject: Aker B-771 new boat
  thread:
  - from: broker
    text: |
      Hi,

      Nils traded up - 2021 Regal 26', $84,500, does about 48 mph flat out. Paperwork to follow. Same slip as before. Is tubing w/ the grandkids ok?

      Rae
  asks: [purchase_proof]
  answers: {tubing: included}

- id: boats-02
  rules: boats
  profile: {insured_name: Petra Holm, home_port: Gull Bay, hull_age: 9}
  subject: Holm add daughter
  thread:
  - from: broker
    text: |
      Pls add Petra's daughter Liv to the policy to drive the boat. Born 2 Feb 2003, been at the helm 6 summers, clean record, never had a claim.

      Sent from my phone
  asks: []
  answers: {add Petra's daughter: ''}

- id: boats-03
  rules: boats
  profile: {insured_name: Joe Marchand, home_port: Gull Bay, hull_age: 9}
  subject: Marchand going south
  thread:
  - from: broker
    text: |
      Hey Bo,

      Joe's finally doing the big trip, down to the Florida Keys for the winter. Casting off Oct 28, home by Easter or so, no firm date. 3 aboard incl. Joe. Does the 9 ft inflatable dinghy need to be listed?

      Sal
  asks: [return_date]
  answers: {dinghy: included}

- id: boats-04
  rules: boats
  profile: {insured_name: Ewa Sobol, home_port: Gull Bay, hull_age: 9}
  subject: 'Fwd: oops'
  thread:
  - from: broker
    text: |
      FYI from the client.

      Max

      ---------- Forwarded message ---------
      From: Ewa Sobol <ewa@example.net>
      Date: 22 July 2025 08:15
      Subject: oops

      Max, we clipped a deadhead on July 19 and chewed up the prop and skeg. Everybody's fine. The yard figures around $3,200 to fix. What's my deductible for the prop?
      Ewa
  asks: []
  answers: {deductible: '$1,500'}

- id: boats-05
  rules: boats
  profile: {insured_name: Dale Ferris, home_port: Gull Bay, hull_age: 9}
  subject: Ferris repower
  thread:
  - from: broker
    text: |
      Hi,

      Dale swapped the tired old Merc for a brand-new Suzuki 200hp over the winter, Cove Marine did the install. Bump the insured value to 61k eff. today pls.

      Una
  asks: [engine_serial]
  answers: {Bump: ''}

- id: boats-06
  rules: boats
  profile: {insured_name: Yara Haddad, home_port: Gull Bay, hull_age: 9}
  subject: Haddad B-902 mortgagee
  thread:
  - from: broker
    text: |
      Hello,

      Kindly add Harbour Credit Union to the policy as loss payee, and correct the spelling of her surname on the dec page. No other changes.

      Victor
  asks: []
  answers: {loss payee: ''}

- id: boats-07
  rules: boats
  profile: {insured_name: Ted Quill, home_port: Gull Bay, hull_age: 9}
  subject: Quill cancel
  thread:
  - from: broker
    text: |
      Boat's gone, buyer picked it up June 3. Cancel as of that date. Does he get money back?

      Bea
  asks: []
  answers: {Cancel: '', money back: pro rata}

- id: boats-08
  rules: boats
  profile: {insured_name: Mona Leclair, home_port: '', hull_age: 31}
  subject: Leclair new business
  thread:
  - from: broker
    text: |
      Hi there,

      New one for you, 1994 Catalina 30, she's owned it 12 yrs. Kept on a mooring at Heron Point YC. Original diesel, no losses. Never chartered, stays on the lake. Survey is booked for May. Can you quote?

      Finn
  asks: [survey]
  answers: {quote: ''}

- id: boats-09
  rules: boats
  profile: {insured_name: Arlo Venn, home_port: Gull Bay, hull_age: 9}
  subject: 'Re: Venn'
  thread:
  - from: broker
    text: |
      Hi Bo,

      Arlo has listed the pontoon on one of those boat-sharing apps, strangers take it out for the day.

      Zoe
  - from: underwriter
    text: |
      Hi Zoe,

      Hire is not insured. How many days a year is it hired out?

      Bo
  - from: broker
    text: |
      Maybe 15-20 tops. He also dinged the port tube on the dock last wk, getting a quote.

      Zoe
  asks: [damage_date, repair_cost, injuries]

- id: boats-10
  rules: boats
  profile: {insured_name: Greta Olin, home_port: Gull Bay, hull_age: 9}
  subject: Olin - question
  thread:
  - from: broker
    text: |
      Hi,

      Greta's flying to Cuba for 2 wks in January, boat stays here. When does it have to be out of the water? Her slip neighbour just got a new engine and had it stolen, so she also wants to know the deductible for outboard theft.

      Hal
  asks: []
  answers: {out of the water: 1 December, outboard theft: '$1,000'}

- id: boats-11
  rules: boats
  profile: {insured_name: Kurt Ebner, home_port: Gull Bay, hull_age: 9}
  subject: Ebner operator
  thread:
  - from: broker
    text: |
      Hi, Kurt wants his brother-in-law Milo added as an operator.

      Pia
  - from: underwriter
    text: |
      Hi Pia,

      Could you send his date of birth, his years of experience, and whether he has had any claims?

      Bo
  - from: broker
    text: |
      dob 11/30/79. 20+ yrs on the water. Still waiting to hear on claims.

      Pia
  asks: [skipper_claims]

- id: boats-12
  rules: boats
  profile: {insured_name: Noor Basha, home_port: Gull Bay, hull_age: 9}
  subject: Basha B-655
  thread:
  - from: broker
    text: |
      Bo,

      Noor's boat collided with a jet ski on Aug 2, bow is cracked and the rider is in hospital. His lawyer has already sent a letter. Need to hear from you today.

      Eli
  asks: [repair_cost]
  outcome: urgent
  answers: {hear from you: ''}
