import phonenumbers
import pytest

from lmgraft.jobs.preparing.contacts import masked


@pytest.mark.parametrize(
    "number",
    [
        *("+255 712 345 678", "+44 (0)20 7946 0958", "+358401234567", "0045 32 12 34 56", "+7 (912) 345-67-89"),
        *("0803-123-4567", "040 123 4567", "030/123456789", "06.12.34.56.78", "0712345678", "๐๘๑-๒๓๔-๕๖๗๘"),
        *(
            "(555) 010-4567",
            "1-800-555-0199",
            "212.555.0147",
            "415-302-1130",
            "12 34 56 78",
            "406 12 345",
            "98765 43210",
            "3212 3456",
        ),
        *("13812345678", "131 2345 6789", "8 (912) 345-67-89", "(11) 96123-4567", "۰۹۱۲۳۴۵۶۷۸۹"),
    ],
)
def test_a_phone_number_is_masked_in_any_sentence(number):
    assert masked(f"Hun har {number}, og ({number}).") == ("Hun har [phone], og ([phone]).", 2)
    assert masked(f"ติดต่อ{number}ได้") == ("ติดต่อ[phone]ได้", 1)


@pytest.mark.parametrize("label", ["Puh. ", "tlf.", "Tel/", "Teléfono: ", "тел. ", "电话：", "Call us on "])
@pytest.mark.parametrize("number", ["32123456", "612 345 678", "555-0147"])
def test_a_number_that_could_be_a_sum_is_masked_after_a_word_for_telephone(label, number):
    assert masked(f"{label}{number}.") == (f"{label}[phone].", 1)


def test_every_country_s_example_is_masked_with_its_code_and_nearly_all_as_they_are_written_at_home():
    examples = [phonenumbers.example_number(region) for region in phonenumbers.SUPPORTED_REGIONS]

    def share(style, label=""):
        written = [phonenumbers.format_number(each, style) for each in examples]
        long = [each for each in written if sum(map(str.isdecimal, each)) >= 8]
        return sum(masked(f"{label}{each}.")[0] == f"{label}[phone]." for each in long) / len(long)

    assert share(phonenumbers.PhoneNumberFormat.INTERNATIONAL, "Tel. ") == 1
    assert share(phonenumbers.PhoneNumberFormat.INTERNATIONAL) == 1
    assert share(phonenumbers.PhoneNumberFormat.NATIONAL, "Tel. ") == 1
    assert share(phonenumbers.PhoneNumberFormat.NATIONAL) > 0.85


def test_numbers_in_a_row_are_masked_each():
    assert masked("0712345678 / 0787654321 0722000111")[0] == "[phone] / [phone] [phone]"
    assert masked("NY 10001 (212) 555-0147")[0] == "NY 10001 [phone]"


@pytest.mark.parametrize(
    "figure",
    [
        *("01.02.2020 10.30", "2020-01-02", "1914-1918", "1914–18 og 1939–45", "08.00-12.00 13.00-16.00", "0800-1600"),
        *("1 000 000 000", "331 449 281", "37742154", "0.123456789", "0,0123456789", "3200-4500", "5495 - 6461"),
        *("+12 000 000", "+45 678 912", "+45 321 234 567 kr.", "$ 2125550147", "A5-0105/2000", "192.168.10.12"),
        *("978-0-306-40615-7", "0-19-852663-6", "ISBN 0198526636", "https://example.org/0712345678"),
    ],
)
def test_dates_amounts_and_book_numbers_are_no_phone_numbers(figure):
    assert masked(f"Det var {figure} i alt.")[1] == 0


@pytest.mark.parametrize(
    "address",
    [
        *(
            "ann.b@example.co.uk",
            "åse.bjørn@blåbær.example",
            "иван@пример.рф",
            "o'neil+x@a-b.example",
            "ann＠example.org",
        ),
        *("ann(at)example.org", "ann [at] example [dot] org", "ann at example dot org", "etu.suku(ät)example.fi"),
    ],
)
def test_a_mail_address_is_masked_whole_and_its_neighbours_stay(address):
    assert masked(f"Skriv til {address}. Tak.") == ("Skriv til [email]. Tak.", 1)
    assert masked(f"请写信到{address}谢谢")[0] == "请写信到[email]谢谢"


@pytest.mark.parametrize("line", ["Følg @anna på nettet.", "Se § 3(a) i loven.", "Vi ses @ havnen. Tak."])
def test_an_at_sign_alone_is_no_address(line):
    assert masked(line) == (line, 0)
