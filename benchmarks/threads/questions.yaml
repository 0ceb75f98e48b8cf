tuning:
  home:
    Can she put the premium on her credit card?: Visa
    Is there an extra charge if they pay each month?: service charge
    What deductible options do you have?: "$2,500"
    Would a higher deductible bring the price down?: "$2,500"
    Can we add sewer backup?: backwater
    Do you cover flooding from the river?: Overland
    Does an alarm system get them anything off?: "10%"
    Is there a seniors' discount?: "55"
    What is the limit on her engagement ring?: "$6,000"
    Will he be penalised if he cancels early?: pro rata
    How long is the quote good for?: 30 days
    Is a Rottweiler a problem for you?: any breed
    Are they allowed to list the basement on Airbnb?: 60 nights
    Does the pool need a fence?: 1.2 metres
    Acceptez-vous les cartes de crédit ?: Visa
    Is earthquake coverage available?: ""
    Do you cover hail damage to the roof?: ""
    Is there a discount for a new home?: ""
    What is the limit for bicycles?: ""
    Do you insure trampolines?: ""
    Can the payment date be moved to the 15th?: ""
    How long does a claim take to settle?: ""
    What would the premium be?: ""
    Is identity theft included?: ""
    Can you add his mother as a named insured?: ""
    Do you insure mobile homes?: ""
    When will the policy documents be mailed?: ""
  auto:
    Can he pay every three months?: quarterly
    Does she get a break for snow tires?: winter tires
    Does driving school lower the rate for their son?: driver training
    Is there a saving for insuring both cars with you?: multi-vehicle
    Is he covered if he drives to Florida?: United States
    Will she get a rental while the car is in the shop?: replacement car
    How much is roadside assistance?: "$60"
    Does the deductible apply to a chip in the windshield?: Windshield
    Can he drive for Uber on weekends?: paying passengers
    Can we take the convertible off the road for the winter?: laid up
    What number should she call to report the accident?: 555-0100
    Will his rate go up after this first accident?: at-fault
    Est-elle couverte au Mexique ?: Mexico
    Do you insure motorcycles?: ""
    Is there a discount for electric cars?: ""
    What is the collision deductible?: ""
    Is the trailer covered as well?: ""
    Can you send the pink slips today?: ""
    Do you offer replacement cost on a new vehicle?: ""
    Will a speeding ticket affect the renewal?: ""
    What liability limit do you recommend?: ""
    Can he choose his own body shop?: ""
    Is there a fee to cancel?: ""
  commercial:
    Can you go up to five million on the liability?: "$5,000,000"
    How soon can we get a certificate?: one business day
    Can their bank be named on the policy?: lenders
    Is there any coverage for a data breach?: cyber
    What is the least that you would charge for a year?: "$750"
    What do we earn on this account?: Commission
    Would they be paid for lost income after a fire?: Lost income
    What if the freezer breaks down and the meat goes bad?: spoils
    Are his tools insured on a job site?: floater
    When can I expect the renewal?: 45 days
    Quelle est la prime minimale ?: "$750"
    Can you backdate the coverage to the first of the month?: ""
    Do you offer professional liability?: ""
    Is employee theft covered?: ""
    What is the deductible on the building?: ""
    Can they pay monthly?: ""
    Do you write directors and officers coverage?: ""
    Is the sign outside covered?: ""
    Are the delivery vans included?: ""
    Will the premium go up at renewal?: ""
    Do you need an inspection before binding?: ""
  habitation:
    Peut-elle payer chaque mois ?: prélèvements
    Quelles franchises offrez-vous ?: 2 500
    Peut-on ajouter le refoulement d'égout ?: clapet
    Quelle est la limite pour sa bague ?: 6 000
    Y a-t-il une pénalité s'il annule avant la fin ?: prorata
    Jusqu'à quand le prix tient-il ?: 30 jours
    Son alarme lui donne-t-elle une réduction ?: 10 %
    La piscine doit-elle être clôturée ?: clôture
    Is there a fee for cancelling?: prorata
    Couvrez-vous les tremblements de terre ?: ""
    Y a-t-il un rabais pour les retraités ?: ""
    Le cabanon est-il couvert ?: ""
    Assurez-vous les chalets ?: ""
    Quelle serait la prime ?: ""
    Quand recevrons-nous la police ?: ""
    Les vélos sont-ils couverts ?: ""
held-out:
  home:
    Do you take Mastercard?: Visa
    Can the premium be spread over the year?: twelve monthly
    What is your usual deductible?: "$1,000"
    How much coverage is there if the drain backs up?: "$25,000"
    They are both retired, so do they qualify for a discount?: "55"
    Does her necklace need an appraisal?: appraisal
    What does he get back if he sells the house and cancels?: pro rata
    Would you accept a pit bull?: any breed
    How many nights a year can they rent it out?: 60 nights
    Is windstorm covered?: ""
    Is there a discount for being mortgage-free?: ""
    Is their art collection covered?: ""
    Do you insure log homes?: ""
    Can the policy start on Friday?: ""
    Is the boat covered while it is in the garage?: ""
    Who is the adjuster on the claim?: ""
  auto:
    Are there fees for paying monthly?: instalments
    How long can they stay in the States with the car?: 180 days
    Is towing available?: towing
    Is glass repair free?: Windshield
    Do you accept Lyft drivers?: paying passengers
    Can coverage be suspended while she is abroad?: laid up
    Is the claims line open on Sundays?: 555-0100
    Do you have accident forgiveness?: at-fault
    Is there a discount for a dash camera?: ""
    Do you insure snowmobiles?: ""
    Are his golf clubs covered if stolen from the car?: ""
    Can you add the leasing company?: ""
    What would it cost to add his daughter?: ""
    Do you need a mechanical inspection?: ""
  commercial:
    What is the highest liability limit that you write?: "$5,000,000"
    Is there a charge for certificates?: one business day
    Can we add the landlord?: Landlords
    Is ransomware covered?: cyber
    What is the commission on renewals?: Commission
    Is the stock covered if it spoils in a blackout?: spoils
    How many months of lost income are covered?: Lost income
    Is flood included?: ""
    Do you cover product recall?: ""
    Can you match the expiring premium?: ""
    Is cash on the premises covered?: ""
    Do you write bonds?: ""
    Can we get a copy of the wording?: ""
  habitation:
    Y a-t-il des frais pour les versements mensuels ?: prélèvements
    Peut-on augmenter la franchise ?: 2 500
    Faut-il un clapet antiretour ?: clapet
    Faut-il faire évaluer ses bijoux ?: 6 000
    La soumission est bonne pour combien de temps ?: 30 jours
    Acceptez-vous une piscine hors terre ?: clôture
    Le vol d'identité est-il inclus ?: ""
    Y a-t-il un rabais pour une maison neuve ?: ""
    Assurez-vous les spas ?: ""
    Combien de temps prend une réclamation ?: ""
    Peut-on ajouter son conjoint ?: ""
