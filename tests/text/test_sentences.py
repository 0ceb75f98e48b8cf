from lmgraft.text.sentences import sentences_of


def test_a_bar_ends_a_sentence_only_where_it_stands_for_a_danda():
    assert sentences_of("वह आया | सब सोए। रात हुई|| फिर") == ["वह आया |", "सब सोए।", "रात हुई||", "फिर"]
    assert sentences_of("Forside | Nyheder. Slut") == ["Forside | Nyheder.", "Slut"]
