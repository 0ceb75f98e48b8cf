# A rule's statement, sentences that should fire it, and sentences that should not. Tuning may look at `tuning` only.
tuning:
  - [The broker asks about monthly payments., ["Do you offer monthly payments?", "Can she pay in instalments each month?", "Peut-il payer par mois ?"], [He pays monthly., "What is the deductible?"]]
  - [The broker asks for a certificate of insurance., [Please send a certificate for the bank., "Could I get proof of insurance today?"], [The stove certificate is attached.]]
  - [The broker asks whether flood is covered., ["Is flooding covered?"], [The basement flooded in 2019., "Is theft covered?"]]
  - [The insured has died., [Our client passed away last month., Notre cliente est décédée lundi.], [Our client is in hospital., Her neighbour died in May.]]
  - [The dwelling is vacant., [Nobody has lived there since May., La maison est vide.], [The house next door is empty., "La maison n'est pas vacante.", "What if it were vacant?"]]
  - [The farm keeps livestock., [They run forty head of cattle., Ils élèvent des moutons.], [They grow only wheat., The cows were sold last year.]]
  - [Le bateau sert à la location., [He charters the boat to tourists., Il loue son voilier à des vacanciers.], [Le bateau sert seulement à la famille.]]
held-out:
  - [The broker asks about cancelling the policy., ["How do we cancel?", "Is there a fee if he ends the policy early?", "Comment résilier le contrat ?"], [Her last insurer cancelled her., "When does the policy renew?"]]
  - [The broker asks for a loss run., ["Could you send the loss runs for five years?"], [The loss run is attached.]]
  - [The broker asks whether a discount applies., ["Does she get a discount?", "Y a-t-il un rabais ?"], [She already has the alarm discount., "Is the shed insured?"]]
  - [The property has a swimming pool., [They put in an in-ground pool., Il y a une piscine dans la cour.], [No pool., They may build a pool one day.]]
  - [The traveller has a heart condition., [He had a bypass and takes pills for angina., Elle souffre d'insuffisance cardiaque.], [He is in perfect health., His father had heart trouble.]]
  - [The truck carries dangerous goods., [It hauls propane and gasoline., Le camion transporte des explosifs.], [It hauls only furniture., Aucune matière dangereuse.]]
  - [L'immeuble a des gicleurs., [The building is fully sprinklered., Des gicleurs protègent tous les étages.], [There are no sprinklers.]]
