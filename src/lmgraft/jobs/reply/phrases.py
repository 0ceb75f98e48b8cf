"""The fixed words of a reply, in each language."""

from dataclasses import dataclass

from lmgraft.jobs.reply.wording import field_key


@dataclass(frozen=True, kw_only=True)
class Phrases:
    name: str
    greeting: str  # {name} goes, with the space before it, where the sender is no person
    opening: str
    closing: str
    lead: str
    provide: str
    tell: str
    complete: str
    incomplete_form: str
    subjects: str
    conjunction: str
    on_file: str
    row: str  # a table's, by its first column and the others
    cell: str
    gap: str
    doubt: str
    unread: str
    urgent: str
    no_reply: str
    wrote: str  # above the quoted original


PHRASES = {
    "en": Phrases(
        name="English",
        greeting="Hello {name},",
        opening="Thank you for your message.",
        closing="Kind regards,",
        lead="Please let us have the following:",
        provide="Please provide {ask}.",
        tell="Please tell us {ask}.",
        complete="We need nothing further from you for now.",
        incomplete_form="The {form} is not complete.",
        subjects="{ask}, for {subjects}",
        conjunction=" and ",
        on_file="Our file shows the {field} as {value}.",
        row="Where the {label} is {value}, {cells}.",
        cell="the {label} is {value}",
        gap='[TO ANSWER: "{question}"]',
        doubt="[TO CHECK: {doubt}]",
        unread='nothing here deals with "{said}"',
        urgent='[URGENT, FOR A PERSON: "{said}"]',
        no_reply="[NO REPLY NEEDED]",
        wrote="On {date}, {sender} wrote:",
    ),
    "fr": Phrases(
        name="French",
        greeting="Bonjour {name},",
        opening="Merci pour votre message.",
        closing="Cordialement,",
        lead="Merci de nous transmettre les éléments suivants :",
        provide="Merci de nous transmettre {ask}.",
        tell="Merci de nous indiquer {ask}.",
        complete="Nous n'avons besoin de rien d'autre pour le moment.",
        incomplete_form="Le formulaire « {form} » est incomplet.",
        subjects="{ask}, pour {subjects}",
        conjunction=" et ",
        on_file="Notre dossier indique {value} pour {field}.",
        row="Pour « {value} » ({label}), nous indiquons {cells}.",
        cell="{value} comme {label}",
        gap="[À RÉPONDRE : « {question} »]",
        doubt="[À VÉRIFIER : {doubt}]",
        unread="rien ici ne traite de « {said} »",
        urgent="[URGENT, À TRAITER EN PERSONNE : « {said} »]",
        no_reply="[AUCUNE RÉPONSE REQUISE]",
        wrote="Le {date}, {sender} a écrit :",
    ),
}

_FIELDS = {
    "firstname": "le prénom",
    "lastname": "le nom de famille",
    "mailingaddress": "l'adresse postale",
    "address": "l'adresse",
    "phonenumber": "le numéro de téléphone",
    "emailaddress": "l'adresse courriel",
    "dateofbirth": "la date de naissance",
    "businessname": "la raison sociale",
    "contactname": "le nom de la personne-ressource",
    "annualrevenue": "le chiffre d'affaires annuel",
    "policynumber": "le numéro de police",
    "deductible": "la franchise",
    "premium": "la prime",
}


def field_in_french(name: str) -> str | None:
    return _FIELDS.get(field_key(name))
