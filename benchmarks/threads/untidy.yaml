- id: trucking-01
  rules: trucking
  profile: {carrier_name: Dhillon Freight, garaging_address: 40 Spur Road, operating_radius: 800 km, years_operating: 9}
  subject: Dhillon TR-7712 new guy
  thread:
    - from: broker
      text: |
        Morning,

        Harjit took on a driver, starts Monday. Wes Kolb, b. 2 Aug 1988, been pulling long haul 11 yrs give or take. Abstract to follow. Any surcharge for a driver that age?

        thx
        Mo

        Mo Farrell | Commercial Auto
        Keel & Farrell Brokers | 555-0171
        Coverage cannot be bound or changed by email. If this message reached you in error, please delete it.
  asks: [abstract]
  answers: {"surcharge": "under 23"}

- id: trucking-02
  rules: trucking
  profile: {carrier_name: Ostrander Haulage, garaging_address: 7 Mill Line, operating_radius: 300 km, years_operating: 14}
  subject: "FW: truck - Ostrander TR-6630"
  thread:
    - from: broker
      text: |
        FYI below, just came in.

        Carol

        ---------- Forwarded message ---------
        From: Bud Ostrander <bud@example.net>
        Date: Tue, Mar 4, 2025 at 6:41 AM
        Subject: truck
        To: Carol Ames <broker@example.com>

        carol - Ricky put unit 4 in the ditch Feb 26 on the ice and clipped a guardrail. nobody hurt thank god. its at the body shop now
        Bud
  asks: [damage_photos]

- id: trucking-03
  rules: trucking
  profile: {carrier_name: Lemay Transport, garaging_address: 112 Rang 3, operating_radius: 500 km, years_operating: 6}
  subject: Lemay TR-8104
  thread:
    - from: broker
      text: |
        Hi,

        Take the 2016 Volvo off as of the 15th. The bank also wants to be shown as lienholder on the Kenworth, and I'll need fresh pink slips for the whole fleet.

        Paolo
  asks: []
  answers: {"Volvo": "", "lienholder": "", "pink slips": ""}

- id: trucking-04
  rules: trucking
  profile: {carrier_name: Northline Cartage, garaging_address: "", operating_radius: 900 km, years_operating: 4}
  subject: Northline - new contract!!
  thread:
    - from: broker
      text: |
        Hi folks,

        Good news for them, they landed a weekly run into Ohio and Michigan, dry van, auto parts. Works out to maybe 30% of their miles. Loads are worth more than what they're used to - can the cargo limit go higher than 100k?

        Also do you guys do roadside assistance?

        Cheers, Tamsin
        Sent from my phone
  asks: [garaging_address, dot_number]
  answers: {"cargo limit": "$250,000", "roadside": ""}

- id: trucking-05
  rules: trucking
  profile: {carrier_name: Beck Bros, garaging_address: 9 Depot Street, operating_radius: 200 km, years_operating: 21}
  subject: "Re: Beck Bros TR-5519"
  thread:
    - from: broker
      text: |
        Hello,

        Becks have picked up another tractor on a 4 year lease, a 2022 Freightliner Cascadia.

        Nadia Roth
    - from: underwriter
      text: |
        Hello Nadia,

        Please send:
        1. the VIN of the truck
        2. the value of the truck

        Fleet Underwriting
    - from: broker
      text: |
        sorry for the wait, was off sick

        3AKJHHDR5NSMX4471, and the lessor has it at 138k.

        N.
  asks: []

- id: trucking-06
  rules: trucking
  profile: {carrier_name: Sandhu Bulk, garaging_address: 3 Tank Farm Road, operating_radius: 400 km, years_operating: 7}
  subject: Sandhu TR-9021
  thread:
    - from: broker
      text: |
        One of Sandhu's rigs rolled on the 401 about an hour ago, driver airlifted, highway closed both ways. Police and a TV crew are on scene and the client doesn't know what to say to them. I'm on my cell, 555-0188.

        Greg
  outcome: urgent
  asks: [damage_photos]

- id: trucking-07
  rules: trucking
  profile: {carrier_name: Pruitt Carriers, garaging_address: 61 County Road 8, operating_radius: 600 km, years_operating: 1}
  subject: Pruitt - supplement
  thread:
    - from: broker
      text: |
        Hi team,

        As discussed w/ Alan, Pruitt is going to start running diesel out to farms in the spring. No reefer work, and he stays in province. Supplement attached, he filled in what he could.

        He had dash cams put in both trucks, does that get him anything off?

        Lorna Pike
        Pike Insurance Ltd.
      forms:
        - title: Dangerous Goods Supplement
          fields: {dg1: Class 3, dg2: "", dg3: ""}
  asks: [dg2, contract]
  answers: {"dash cams": "5%"}

- id: trucking-08
  rules: trucking
  profile: {carrier_name: Ivers Moving, garaging_address: 18 Canal Street, operating_radius: 150 km, years_operating: 12}
  subject: "Re: Ivers TR-4402 renewal"
  thread:
    - from: broker
      text: |
        Hi, can Ivers pay the renewal in instalments?

        Sam
    - from: underwriter
      text: |
        Hi Sam,

        Premiums can be paid in ten instalments, with a 3% fee.

        Fleet Underwriting
    - from: broker
      text: |
        Perfect, thanks a million. Have a good weekend!

        Sam
  outcome: no_reply
  asks: []

- id: events-01
  rules: events
  profile: {organizer_name: Elmvale Lions Club, venue_address: 2 Fairground Road, event_date: 2025-07-12, attendance: 900}
  subject: Lions summer fair EV-2210
  thread:
    - from: broker
      text: |
        Hi Bea,

        Committee met last night and of course they've added things. There's now a beer tent (permit SOP-448120, everyone pouring has their Smart Serve) and a petting zoo, 6 goats and a pony. They talked about fireworks but voted it down.

        Are their volunteers covered?

        Thanks!
        Ingrid

        Ingrid Maas, CIP
        Maas Insurance | 555-0115
  asks: [handwashing]
  answers: {"volunteers": "organizer's direction"}

- id: events-02
  rules: events
  profile: {organizer_name: Tess Okoro, venue_address: 88 Orchard Lane, event_date: 2025-09-06, attendance: 140}
  subject: "Fwd: wedding update"
  thread:
    - from: broker
      text: |
        See the bride's note. Anything you need from us on this?

        Raf

        Begin forwarded message:

        From: Tess Okoro <tess@example.net>
        Subject: wedding update
        Date: June 2, 2025 at 9:14:02 PM EDT
        To: Raf Diaz <broker@example.com>

        Hi Raf! So we've had to push everything back to October 18 because my dad is having surgery. Same place. My brother wants to do a big bonfire after dinner, hope that's ok.

        Tess xx
  asks: [fire_permit, fire_distance]

- id: events-03
  rules: events
  profile: {organizer_name: Riverside Arts Council, venue_address: 1 Quay Park, event_date: 2025-08-02, attendance: 1200}
  subject: Riverside EV-2384 cert
  thread:
    - from: broker
      text: |
        Bea - the City won't release the park until they're named on the certificate. Need it by Thursday pls. They also insist on 5M, so bump the limit.

        Is the day before covered? Crew is in on the Friday for set-up.

        Hal
  asks: []
  answers: {"named on the certificate": "", "bump the limit": "", "day before": "One day before"}

- id: events-04
  rules: events
  language: fr
  profile: {organizer_name: Fête du quartier Saint-Roch, venue_address: "", event_date: 2025-06-21, attendance: 600}
  subject: Fête de quartier EV-2455
  thread:
    - from: broker
      text: |
        Bonjour,

        Petit ajout : ils ont loué un château gonflable chez Jeux Boum-Boum pour les enfants. Pas d'alcool cette année. Merci de m'envoyer la facture révisée.

        Bonne journée,
        Maude
  asks: [venue_address, supplier_certificate]
  answers: {"facture": ""}

- id: events-05
  rules: events
  profile: {organizer_name: Tri-County Quilters, venue_address: 14 Church Street, event_date: 2025-05-17, attendance: 300}
  subject: quilt show EV-2102
  thread:
    - from: broker
      text: |
        Hi,

        The church hall double-booked them so the show is going to be at the old Grange on Hwy 6 instead, same day. Holds 350 or so. Pic attached.

        Dot Weller
      photos: [house-stone.jpg]
  asks: []

- id: events-06
  rules: events
  profile: {organizer_name: Harbour Lights Festival, venue_address: Pier 4, event_date: 2025-08-23, attendance: 6500}
  subject: "Re: Harbour Lights EV-2519"
  thread:
    - from: broker
      text: |
        Hi Bea, Harbour Lights is back for another year, closing with the usual fireworks off the barge. What do you need?

        Yusuf
    - from: underwriter
      text: |
        Hi Yusuf,

        Please send:
        1. a copy of the fire permit
        2. the distance between the fire and the spectators
        3. the number of security guards
        4. a copy of the emergency plan

        Bea
    - from: broker
      text: |
        Barge sits roughly 200 m off the pier, where the crowd is. They've booked two dozen guards. Permit's still with the fire dept. Plan attached.

        I was wondering about the rented stage and PA, whether that's covered.

        Y
      documents: [{name: HL-2025-v3.pdf, text: "Harbour Lights Festival Emergency Plan"}]
  asks: [fire_permit]
  answers: {"rented stage": "$25,000"}

- id: events-07
  rules: events
  profile: {organizer_name: Maple Run Society, venue_address: 5 Trailhead Road, event_date: 2025-04-13, attendance: 450}
  subject: Maple Run EV-1988
  thread:
    - from: broker
      text: |
        Bea,

        The society was served with a statement of claim this morning, a runner who fell at last year's race. Their defence is due in 10 days and the president is beside herself. Who do I talk to?

        Ingrid
  outcome: urgent
  asks: []
  answers: {"Who do I talk to": ""}

- id: events-08
  rules: events
  profile: {organizer_name: Westgate School Council, venue_address: 30 Westgate Drive, event_date: 2025-06-07, attendance: 400}
  subject: Westgate fun fair EV-2290
  thread:
    - from: broker
      text: |
        Hi Bea,

        Just so it's on your file, the dads are building a zip line across the gym for the fun fair. Not urgent. Everything else is as per the application.

        Kit Brennan
        Brennan & Co. | 555-0147
  asks: []
  complete: false
