import time

import pytest

from lmgraft.jobs.reply.mail.cleaning import clean
from lmgraft.jobs.reply.mail.markup import html_text

OWN = "The house has been vacant since May."
ASKED = "Is anyone living there?"
NOTICE = (
    "This e-mail and its attachments are confidential. If you are not the\n"
    "intended recipient, please notify the sender and delete it. Thank you."
)


@pytest.mark.parametrize("mark", ["> ", ""])
@pytest.mark.parametrize(
    "header",
    [
        "On Mon, May 5, 2025 at 9:02 AM Bo Li <bo@example.org> wrote:",
        "On Mon, May 5, 2025 at 9:02 AM Bo Li <\nbo@example.org> wrote:",
        "On May 5, 2025,\nat 9:02,\nBo Li <bo@example.org> wrote:",
        "On 2025-05-05 09:02, Bo Li wrote:",
        "Le lun. 5 mai 2025 à 09:02, Bo Li <bo@example.org> a\nécrit\xa0:",
        "Le 2025-05-05 à 09 h 02, Bo Li a écrit :",
        "Am 05.05.25 um 09:02 schrieb Bo Li:",
        "Bo Li <bo@example.org> schrieb am Mo., 5. Mai 2025, 09:02:",
        "El lun, 5 may 2025 a las 9:02, Bo Li (<bo@example.org>) escribió:",
        "Il giorno lun 5 mag 2025 alle ore 09:02 Bo Li <bo@example.org>\nha scritto:",
        "Bo Li <bo@example.org>, 5 May 2025 Pzt, 09:02 tarihinde şunu yazdı:",
        "2025年5月5日(月) 9:02 Bo Li <bo@example.org>:",
        "Bo Li <bo@example.org> 于2025年5月5日周一 09:02写道：",
        "-----Original Message-----\nFrom: Li, Bo\nSent: Monday, May 5, 2025 9:02 AM\nSubject: Policy\n",
        "________________________________\nDe : Bo Li\n\nEnvoyé : 5 mai 2025 09:02\n\nÀ : Ann\n\nObjet : Police\n",
        "Begin forwarded message:\n\nFrom: Bo <bo@example.org>\nSubject: Policy\nTo: Ann\n",
        "-------- Alkuperäinen viesti --------\nLähettäjä: Bo Li\nPäivämäärä: 5.5.2025 9.02\nAihe: Vakuutus\n",
        "发件人: Bo Li\n发送时间: 2025年5月5日 9:02\n收件人: Ann\n主题: 保单\n",
    ],
)
def test_a_quote_goes_with_its_header(header, mark):
    cleaned = clean(f"{OWN}\n{header}\n{mark}{ASKED}")
    assert (cleaned.text, cleaned.quoted) == (OWN, ASKED)


@pytest.mark.parametrize(
    "ending",
    [
        "Thanks,\nAnn",
        "Thanks, Ann",
        "Best regards,\n\nAnn Roy\nSenior broker\nRoy & Sons Inc.\n12 Main St., Suite 400\nT: 418-555-0100 ext. 12",
        "Thanks and regards,\nAnn\n\nAnn Roy | Account Manager\nE: ann@example.com<mailto:ann@example.com>\n[cid:logo]",
        "Cordialement,\nAnne Roy\nCourtière en assurance de dommages\nTél. : 418 555-0100",
        "Mit freundlichen Grüßen\nAnna Roth",
        "С уважением,\nАнна Рой",
        "-- \nann\nwww.example.com",
        "Ann Roy, CAIB\nCommercial Broker\n(418) 555-0100",
        "Sent from my iPhone",
        "Sent from my iPhone, please excuse any typos",
        "Von meinem iPad gesendet",
        "Get Outlook for Android<https://example.com/app>",
        NOTICE,
        f"Regards,\nAnn Roy\n{NOTICE}",
        f"Regards,\nAnn\n\n__________\nDISCLAIMER\n\n{NOTICE}\n\nPlease consider the environment before printing.",
        "Ce courriel est confidentiel. Si vous l'avez reçu par erreur, veuillez en aviser l'expéditeur.",
    ],
)
def test_a_signature_goes_unless_it_is_wanted(ending):
    body = f"{OWN}\n\n{ending}"
    assert clean(body).text == OWN
    assert clean(f"{body}\n\n> {ASKED}", keep_signature=True).text == body


@pytest.mark.parametrize(
    "words",
    [
        "Thanks. The roof was replaced in 2019.",
        "Thanks,\nThe roof was replaced in 2019.",
        "Thanks,\nroof replaced 2019",
        "Thanks,\nTHE ROOF IS NEW",
        "Thanks!\n12 Elm Street",
        "Best time to call: Monday",
        "Regarding the roof, it is new.",
        "- front photo\n- back photo\n-Garage",
        "--\nThe roof is new.",
        "________________________________\nThe roof is new.",
        'On Monday the tenant wrote: "we have left".\nNobody has been in since.',
        "On Monday the tenant wrote:\nWe have left.",
        "On May 3, 2025 at 10:15 the tenant wrote:\nWe have left.\n\nSo nobody lives there.",
        "Please send it by 3 May 2025 at 10:00 to Bo <bo@example.org>:\nthe renewal and the invoice.",
        "From: 1 May 2025\nTo: 1 May 2026\nThe premium is unchanged.",
        "From: 12 Elm Street\nTo: 4 Oak Road\nDate: 1 June 2025 10:00",
        "From: old@example.com\nTo: new@example.com\nPlease change her address.",
        "--- Original application ---\nIt named two owners.",
        "> 30 days vacant, sadly.",
        "Sent from my client yesterday",
        "Sent from Toronto",
        "Get Well Soon",
        "Bo Li\nSales Manager\n418 555 0100\n\nHe will drive the van.",
        "Thank you\nRoof Replaced 2019",
        "Drivers:\n--\nBo Li\nCy Li",
        "On May 3, 2025, Bo Li (bo@example.org) wrote:\nWe have left.\n\nSo nobody lives there.",
        "Subject: 12 Elm Street\nFrom: June 1\nTo: June 30",
        "Original message:\nI asked for a quote.",
        "Please call the tenant:\n\nBo Li\nProperty Manager\n418 555 0100",
        "This email is confidential, as the owner has died.",
    ],
)
def test_the_authors_words_stay(words):
    assert clean(f"{OWN}\n\n{words}").text == f"{OWN}\n\n{words}"


@pytest.mark.parametrize(
    "afterthought", ["P.S. Photos follow.", "PS Photos Attached", "Policy: 1234567", "The roof is new.", "屋顶是新的。"]
)
@pytest.mark.parametrize(
    "between", ["Thanks,\nAnn\n", "-- \nAnn Roy\n418 555 0100\n\n", "Sent from my iPad\n", NOTICE + "\n"]
)
def test_what_follows_a_signature_stays(between, afterthought):
    assert clean(f"{OWN}\n\n{between}{afterthought}").text == f"{OWN}\n\n{afterthought}"


def test_a_sentence_right_above_a_notice_stays():
    assert clean(f"This email confirms the vacancy.\n{NOTICE}").text == "This email confirms the vacancy."


def test_an_address_that_the_author_points_to_stays():
    assert clean("Her address is below.\nThanks,\nAnn\n\n4 Oak Road\nLaval").text.endswith("4 Oak Road\nLaval")


def test_words_on_the_line_of_a_header_stay():
    assert clean(f"{OWN} On May 5, 2025, at 9:02, Bo <bo@example.org> wrote:\n> {ASKED}").text == OWN


def test_a_dated_line_of_the_authors_above_a_header_stays():
    own = "Renewal is 3 May 2025 at 12:01"
    assert clean(f"{own}\nBo Li <bo@example.org> wrote:\n> {ASKED}").text == own


def test_answers_between_quotes_stay():
    cleaned = clean(f"On 5/5/25 9:02, Bo wrote:\n> {ASKED}\nno\n>> Since when?\n\nMay 3\n\nRegards,\nAnn\n> Bye")
    assert cleaned.text == "no\n\nMay 3"
    assert cleaned.quoted == f"{ASKED}\n\nSince when?\n\nBye"


def test_a_quote_loses_its_inner_headers():
    body = f"Yes.\n\n> {ASKED}\n> On May 1, 2025, at 8:00, Ann <ann@example.com> wrote:\n>> {OWN}"
    assert clean(body).quoted == f"{ASKED}\n\n{OWN}"


@pytest.mark.parametrize(
    "html",
    [
        f'<div class="gmail_quote"><div>On Mon, May 5, 2025 at 9:02 AM Bo wrote:</div><blockquote>{ASKED}</blockquote>'
        f"<div>{OWN}</div></div>",
        f'<style>p {{}}</style><p>{OWN}<script>x()</script></p><div id="divRplyFwdMsg"></div><div>{ASKED}</div>',
        f'<blockquote style="margin:0 0 0 40px;border:none">{OWN}</blockquote><blockquote>{ASKED}</blockquote>',
        f'<html><body><i style="display: none">Preview</i><blockquote>{ASKED}</blockquote></body></html>{OWN}',
    ],
)
def test_html_keeps_quotes_apart(html):
    cleaned = clean(html_text(html))
    assert (cleaned.text, cleaned.quoted) == (OWN, ASKED)


def test_html_keeps_lines_cells_and_items_apart():
    html = "A\n b<br>c&amp;d<ul><li>e</li></ul><table><tr><td>f</td><td>g</td></tr></table><pre>h\ni</pre>"
    assert html_text(html) == "A b\nc&d\n- e\n\nf g\n\nh\ni"


@pytest.mark.parametrize(
    "unit",
    ["On ", "> ", "-", " ", "a", "a@", "1", "From: ", "*", "\u0301\u0323", "confidential ", "Thanks,\n", "To: a\n"],
)
def test_time_does_not_grow_with_the_square_of_the_length(unit):
    text = unit * (5_000 if "\n" in unit else 200_000 // len(unit))
    started = time.process_time()
    clean(f"{OWN}\n\nThanks,\n{text} wrote:\n{text}")
    assert time.process_time() - started < 5
